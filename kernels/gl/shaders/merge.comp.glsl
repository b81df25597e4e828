// Merges a long list's sorted runs, MERGE_WAYS at a time. A thread finds one pair's place by
// searching the other runs; CHUNK / THREADS workgroups, along z, share a chunk.
#include "view.glsl"
#include "workgroup.glsl"
#include "jobs.glsl"
#include "order.glsl"

uniform uint pass;

// Where `pair` goes in a sorted run, given a place at or just before the first pair of its depth.
uint settle(uvec2 pair, uint low, uint high) {
    if (low >= high) return high;
    if (pairs[low].x > pair.x) return low;
    uint middle = low;
    for (uint stride = 1u; low < high; stride = min(2u * stride, high)) {
        if (precedes(pairs[middle], pair)) low = middle + 1u;
        else high = middle;
        middle = min(low + stride - 1u, (low + high) / 2u);
    }
    return low;
}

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
    // Runs are searched two at a time, by depth alone, so that the loads overlap.
    uint own_run = index & ~(run - 1u);
    for (uint other = first; other + run < stop; other += 2u * run) {
        uvec2 begin = uvec2(other, other + run);
        begin = source + min(begin + run * uvec2(greaterThanEqual(begin, uvec2(own_run))), stop);
        uvec2 end = min(begin + run, source + stop), at = begin;
        for (uint stride = run / 2u; stride > 0u; stride /= 2u) {
            uvec2 probe = min(at + stride, end) - 1u;
            at += stride * uvec2(pairs[probe.x].x < pair.x, pairs[probe.y].x < pair.x);
        }
        place += settle(pair, at.x, end.x) - begin.x + settle(pair, at.y, end.y) - begin.y;
    }
    pairs[target + place] = pair;
}
