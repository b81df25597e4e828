// Workgroups of THREADS threads, laid out in rows because one axis ends at 65,535.
layout(local_size_x = THREADS) in;

#define WORKGROUP (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define THREAD gl_LocalInvocationIndex
