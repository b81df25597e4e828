// A workgroup sorts one chunk of a tile's list in shared memory. It deals the pairs into buckets
// that span the chunk's own depths, then ranks each pair among the few that share its bucket.
#include "view.glsl"
#include "workgroup.glsl"
#include "prefix_sum.glsl"
#include "jobs.glsl"
#include "order.glsl"

const uint SHARE = CAPACITY / THREADS, OWN_BUCKETS = BUCKETS / THREADS;

shared uvec2 dealt[CAPACITY];
shared uint bucket_starts[BUCKETS + 1u];
shared uint nearest, farthest;

uint bucket_of(uint depth, uint base, float scale) {
    return min(uint(float(depth - base) * scale), BUCKETS - 1u);
}

void main() {
    uint number = WORKGROUP + (CAPACITY < CHUNK ? totals.long_chunks : 0u);
    if (number >= (CAPACITY < CHUNK ? totals.chunks : totals.long_chunks)) return;
    Job job = chunks[number];
    uint start = job.start + job.part * CHUNK, count = min(job.count - job.part * CHUNK, CHUNK);

    if (THREAD == 0u) {
        nearest = ~0u;
        farthest = 0u;
        bucket_starts[BUCKETS] = count;
    }
    uvec2 own[SHARE];
    uint low = ~0u, high = 0u;
    for (uint turn = 0u; turn < SHARE; turn++) {
        own[turn] = pairs[start + min(turn * THREADS + THREAD, count - 1u)];
        low = min(low, own[turn].x);
        high = max(high, own[turn].x);
    }
    for (uint turn = 0u; turn < OWN_BUCKETS; turn++) bucket_starts[turn * THREADS + THREAD] = 0u;
    barrier();
    if (THREAD < count) {
        atomicMin(nearest, low);
        atomicMax(farthest, high);
    }
    barrier();

    uint base = nearest, arrival[SHARE];
    float scale = float(BUCKETS) / float(farthest - base + 1u);
    for (uint turn = 0u; turn < SHARE; turn++) {
        uint bucket = bucket_of(own[turn].x, base, scale);
        if (turn * THREADS + THREAD < count) arrival[turn] = atomicAdd(bucket_starts[bucket], 1u);
    }
    barrier();

    uint before[OWN_BUCKETS], sum = 0u;
    for (uint turn = 0u; turn < OWN_BUCKETS; turn++) {
        before[turn] = sum;
        sum += bucket_starts[THREAD * OWN_BUCKETS + turn];
    }
    sum = sum_before(sum);
    for (uint turn = 0u; turn < OWN_BUCKETS; turn++) {
        bucket_starts[THREAD * OWN_BUCKETS + turn] = sum + before[turn];
    }
    barrier();

    for (uint turn = 0u; turn < SHARE; turn++) {
        uint first = bucket_starts[bucket_of(own[turn].x, base, scale)];
        if (turn * THREADS + THREAD < count) dealt[first + arrival[turn]] = own[turn];
    }
    barrier();

    for (uint index = THREAD; index < count; index += THREADS) {
        uvec2 pair = dealt[index];
        uint bucket = bucket_of(pair.x, base, scale);
        uint rank = bucket_starts[bucket], stop = bucket_starts[bucket + 1u];
        for (uint other = rank; other < stop; other++) {
            if (precedes(dealt[other], pair)) rank++;
        }
        pairs[start + rank] = pair;
    }
}
