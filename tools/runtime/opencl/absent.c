// SPDX-License-Identifier: MIT
/* The calls of optional features that are not here. The loader would jump to NULL for one left out. */
#include "runtime/opencl/command_queue.h"
#include "runtime/opencl/kernel.h"
#include "runtime/opencl/memory.h"

static cl_int refuse(const struct object_type *type, const void *handle)
{
	return LOCKED(object_check(type, handle) ?: CL_INVALID_OPERATION);
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t bytes,
		 cl_uint align)
{
	return NULL;
}

void clSVMFree(cl_context context, void *pointer)
{
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*function)(void *),
			     void *args, size_t bytes, cl_uint count,
			     const cl_mem *objects, const void **pointers,
			     cl_uint wait_count, const cl_event *waits,
			     cl_event *event)
{
	return refuse(&command_queue_type, queue);
}

cl_int clSetCommandQueueProperty(cl_command_queue queue,
				 cl_command_queue_properties flags,
				 cl_bool enables,
				 cl_command_queue_properties *old)
{
	return refuse(&command_queue_type, queue);
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
				      cl_command_queue queue)
{
	return refuse(&context_type, context);
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags,
		    cl_uint packet_bytes, cl_uint packets,
		    const cl_pipe_properties *properties, cl_int *error)
{
	report(error, refuse(&context_type, context));
	return NULL;
}

cl_int clGetPipeInfo(cl_mem memory, cl_pipe_info name, size_t room, void *value,
		     size_t *bytes)
{
	return refuse(&memory_type, memory);
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **pointers,
			void (*function)(cl_command_queue, cl_uint, void **,
					 void *),
			void *data, cl_uint wait_count, const cl_event *waits,
			cl_event *event)
{
	return refuse(&command_queue_type, queue);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocks, void *to,
			  const void *from, size_t bytes, cl_uint wait_count,
			  const cl_event *waits, cl_event *event)
{
	return refuse(&command_queue_type, queue);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *to,
			   const void *pattern, size_t pattern_bytes,
			   size_t bytes, cl_uint wait_count,
			   const cl_event *waits, cl_event *event)
{
	return refuse(&command_queue_type, queue);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocks,
		       cl_map_flags flags, void *pointer, size_t bytes,
		       cl_uint wait_count, const cl_event *waits,
		       cl_event *event)
{
	return refuse(&command_queue_type, queue);
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer,
			 cl_uint wait_count, const cl_event *waits,
			 cl_event *event)
{
	return refuse(&command_queue_type, queue);
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count,
			      const void **pointers, const size_t *sizes,
			      cl_mem_migration_flags flags, cl_uint wait_count,
			      const cl_event *waits, cl_event *event)
{
	return refuse(&command_queue_type, queue);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index,
				const void *pointer)
{
	return refuse(&kernel_type, kernel);
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name,
			   size_t bytes, const void *value)
{
	return refuse(&kernel_type, kernel);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
			       cl_kernel_sub_group_info name,
			       size_t input_bytes, const void *input,
			       size_t room, void *value, size_t *bytes)
{
	return refuse(&kernel_type, kernel);
}

cl_program clCreateProgramWithIL(cl_context context, const void *il,
				 size_t bytes, cl_int *error)
{
	report(error, refuse(&context_type, context));
	return NULL;
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id,
					  size_t bytes, const void *value)
{
	return refuse(&program_type, program);
}

cl_int clSetProgramReleaseCallback(cl_program program,
				   void (*notify)(cl_program, void *),
				   void *data)
{
	return refuse(&program_type, program);
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_ns,
			       cl_ulong *host_ns)
{
	return refuse(&device_type, device);
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_ns)
{
	return refuse(&device_type, device);
}

/* No context is made from one of OpenGL's. */
cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags,
			    cl_GLuint name, cl_int *error)
{
	report(error, CL_INVALID_CONTEXT);
	return NULL;
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags,
			     cl_GLenum target, cl_GLint level, cl_GLuint name,
			     cl_int *error)
{
	report(error, CL_INVALID_CONTEXT);
	return NULL;
}

cl_int clGetGLObjectInfo(cl_mem memory, cl_gl_object_type *type,
			 cl_GLuint *name)
{
	return CL_INVALID_GL_OBJECT;
}

cl_int clGetGLTextureInfo(cl_mem memory, cl_gl_texture_info name, size_t room,
			  void *value, size_t *bytes)
{
	return CL_INVALID_GL_OBJECT;
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint count,
				 const cl_mem *objects, cl_uint wait_count,
				 const cl_event *waits, cl_event *event)
{
	return CL_INVALID_CONTEXT;
}

cl_int clGetGLContextInfoKHR(const cl_context_properties *properties,
			     cl_gl_context_info name, size_t room, void *value,
			     size_t *bytes)
{
	return CL_INVALID_OPERATION;
}
