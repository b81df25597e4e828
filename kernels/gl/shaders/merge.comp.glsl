// Merges a long list's sorted runs, MERGE_WAYS at a time. A thread finds one pair's place by
// searching the other runs, between the places of its workgroup's first and last pair.
// The workgroups along z share a chunk.
#include "view.glsl"
#include "workgroup.glsl"
#include "jobs.glsl"
#include "order.glsl"

uniform uint pass;

shared uint bounds[2u * MERGE_WAYS];

uint place_between(uvec2 pair, uint low, uint high) {
    while (low < high) {
        uint middle = (low + high) / 2u;
        if (precedes(pairs[middle], pair)) low = middle + 1u;
        else high = middle;
    }
    return low;
}

void main() {
    if (WORKGROUP >= totals.chunks) return;
    Job job = chunks[WORKGROUP];
    uint first = job.part * CHUNK + gl_WorkGroupID.z * THREADS;
    if (first >= job.count || pass >= merges_for(job.count)) return;
    uint last = min(first + THREADS, job.count) - 1u;
    uint run = CHUNK << pass * findMSB(MERGE_WAYS);
    uint group = first & ~(run * MERGE_WAYS - 1u), own_run = first & ~(run - 1u);
    uint source = job.start + pass % 2u * pair_capacity;
    uint target = job.start + (pass + 1u) % 2u * pair_capacity;

    uint index = min(first + THREAD, last);
    uvec2 pair = pairs[source + index];
    if (THREAD < 2u * MERGE_WAYS) {
        uint begin = group + THREAD / 2u * run;
        uint end = begin == own_run ? begin : min(begin + run, job.count);
        uvec2 outermost = pairs[source + (THREAD % 2u == 0u ? first : last)];
        bounds[THREAD] = place_between(outermost, source + begin, source + end);
    }
    barrier();

    uint place = group + index - own_run;
    for (uint way = 0u; way < MERGE_WAYS && group + way * run < job.count; way++) {
        uint begin = source + group + way * run;
        place += place_between(pair, bounds[2u * way], bounds[2u * way + 1u]) - begin;
    }
    pairs[target + place] = pair;
}
