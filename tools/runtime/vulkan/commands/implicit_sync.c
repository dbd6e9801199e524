// SPDX-License-Identifier: MIT
/*
 * The kernel's driver does not know which buffers a job uses. But OpenGL programs and
 * compositors expect a dma-buf to carry the fences of the work on it, so we put them
 * there.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/vulkan/commands/job.h"
#include "runtime/vulkan/sync.h"

struct shared_use {
	struct implicit_sync_command share;
	/* A copy of its descriptor, since the memory may be freed as soon as the job ends. */
	int dma_buf;
	/* What the job waits for. */
	uint32_t syncobj;
};

static uint32_t access_of(const struct implicit_sync_command *share)
{
	return share->writes ? DMA_BUF_SYNC_WRITE : DMA_BUF_SYNC_READ;
}

static int fail(const struct job *job, const char *step, int err)
{
	char why[100];

	snprintf(why, sizeof(why), "cannot %s a dma-buf's fences: %s", step,
		 strerror(err));
	device_lose(job->device, why);
	return -err;
}

static int add_use(struct job *job, const struct implicit_sync_command *share)
{
	struct dma_buf_export_sync_file fences = { access_of(share) };
	struct shared_use *uses =
		reallocarray(job->uses, job->use_count + 1, sizeof(*uses));
	uint32_t syncobj;
	VkResult result;

	if (!uses)
		return fail(job, "note", ENOMEM);
	job->uses = uses;
	if (drmIoctl(share->dma_buf, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &fences))
		return fail(job, "read", errno);
	result = syncobj_from_file(job->device, fences.fd, &syncobj);
	close(fences.fd);
	if (result)
		return fail(job, "import", ENOMEM);
	uses[job->use_count++] = (struct shared_use){
		*share, fcntl(share->dma_buf, F_DUPFD_CLOEXEC, 0), syncobj
	};
	return gpu_queue_wait_syncobj(job->queue, syncobj, 0);
}

void job_sync_implicitly(struct job *job,
			 const struct implicit_sync_command *share)
{
	for (size_t n = 0; n < job->use_count; n++)
		if (job->uses[n].share.dma_buf == share->dma_buf &&
		    job->uses[n].share.writes >= share->writes)
			return;
	job->error = job->error ?: add_use(job, share);
}

static int leave_fence(const struct job *job, uint32_t syncobj)
{
	struct dma_buf_import_sync_file fence;
	int err = 0;

	if (drmSyncobjExportSyncFile(job->device->fd, syncobj, &fence.fd))
		return fail(job, "export", errno);
	for (size_t n = 0; n < job->use_count && !err; n++) {
		fence.flags = access_of(&job->uses[n].share);
		if (drmIoctl(job->uses[n].dma_buf,
			     DMA_BUF_IOCTL_IMPORT_SYNC_FILE, &fence))
			err = fail(job, "add to", errno);
	}
	close(fence.fd);
	return err;
}

void job_submit_shared(struct job *job)
{
	/* The kernel takes a job's waits before its signals, so one syncobj can be both. */
	uint32_t end = job->use_count ? job->uses[0].syncobj : 0;

	if (end)
		job_signal(job, end, 0);
	job->error = job->error ?: gpu_queue_submit(job->queue);
	if (end && !job->error)
		job->error = leave_fence(job, end);
	for (size_t n = 0; n < job->use_count; n++) {
		drmSyncobjDestroy(job->device->fd, job->uses[n].syncobj);
		if (job->uses[n].dma_buf >= 0)
			close(job->uses[n].dma_buf);
	}
	free(job->uses);
}
