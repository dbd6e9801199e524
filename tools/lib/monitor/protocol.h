/* SPDX-License-Identifier: MIT */
/*
 * The emulator's monitor is a stream on which the guest sends a line, and gets
 * "ok" or "error: " and a reason. It is no part of the device. A line names a
 * fault to inject, or is one of these, which record a trace:
 *
 *   trace-start          records afresh; "ok"
 *   trace-log BYTES      is followed by so much of the guest's log, which
 *                        lib/trace/ftrace.h makes; then "ok"
 *   trace-stop FROM TO   prints what lies between those device times, in ns;
 *                        "ok BYTES DROPPED WORK": DROPPED events found no room,
 *                        and WORK is 0 if only the firmware ran
 *   trace-read           the next MONITOR_TRACE_CHUNK_BYTES of that text, or the
 *                        rest, and no line of answer
 *   trace-end            forgets everything; "ok"
 *
 * check_protocol.h has further ones.
 */
#ifndef MONITOR_PROTOCOL_H
#define MONITOR_PROTOCOL_H

/* What tycho vm calls the stream's virtio-serial port. */
#define MONITOR_PORT_NAME "tycho.monitor"
/* Discards an unfinished line or log, such as a client leaves when it is killed. */
#define MONITOR_RESTART '\0'
#define MONITOR_LINE_BYTES 128
/* Well within a socket's buffer, so that sending never waits. */
#define MONITOR_TRACE_CHUNK_BYTES 65536

#endif
