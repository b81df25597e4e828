// Workgroups of THREADS threads, laid out in rows because one axis ends at 65,535.
layout(local_size_x = THREADS) in;

#define THREAD gl_LocalInvocationIndex
#define WORKGROUP (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)

// A macro, since GLSL 4.30 allows barrier() only where flow control is plainly uniform.
#define SYNC() memoryBarrierShared(); barrier()
