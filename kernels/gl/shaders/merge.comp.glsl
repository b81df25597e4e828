// Merges a long list's sorted runs, MERGE_WAYS at a time. A thread finds one pair's place by
// searching the other runs; CHUNK / THREADS workgroups, along z, share a chunk.
#include "view.glsl"
#include "workgroup.glsl"
#include "jobs.glsl"
#include "order.glsl"

uniform uint pass;

void main() {
    if (WORKGROUP >= totals.chunks) return;
    Job job = chunks[WORKGROUP];
    uint index = job.part * CHUNK + gl_WorkGroupID.z * THREADS + THREAD;
    if (index >= job.count || pass >= merges_for(job.count)) return;
    uint run = CHUNK << pass * findMSB(MERGE_WAYS);
    uint source = job.start + pass % 2u * pair_capacity;
    uint target = job.start + (pass + 1u) % 2u * pair_capacity;

    uvec2 pair = pairs[source + index];
    uint first = index & ~(run * MERGE_WAYS - 1u), stop = min(first + run * MERGE_WAYS, job.count);
    uint place = first + (index & (run - 1u));
    for (uint other = first; other < stop; other += run) {
        if (index - other < run) continue;
        uint low = other, high = min(other + run, stop);
        while (low < high) {
            uint middle = (low + high) / 2u;
            if (precedes(pairs[source + middle], pair)) low = middle + 1u;
            else high = middle;
        }
        place += low - other;
    }
    pairs[target + place] = pair;
}
