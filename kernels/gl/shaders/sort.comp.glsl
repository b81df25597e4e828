// A workgroup sorts one chunk of a tile's list in shared memory. It deals the pairs into buckets
// that span the chunk's own depths, then ranks each pair among the few that share its bucket.
#include "view.glsl"
#include "workgroup.glsl"
#include "prefix_sum.glsl"
#include "jobs.glsl"
#include "order.glsl"

const uint SHARE = CHUNK / THREADS;

shared uvec2 dealt[CHUNK];
shared uint bucket_starts[CHUNK + 1u];
shared uint nearest, farthest;

uint bucket_of(uint depth, uint base, float scale) {
    return min(uint(float(depth - base) * scale), CHUNK - 1u);
}

void main() {
    if (WORKGROUP >= totals.chunks) return;
    Job job = chunks[WORKGROUP];
    uint start = job.start + job.part * CHUNK, count = min(job.count - job.part * CHUNK, CHUNK);

    if (THREAD == 0u) {
        nearest = ~0u;
        farthest = 0u;
        bucket_starts[CHUNK] = count;
    }
    uvec2 own[SHARE];
    uint low = ~0u, high = 0u;
    for (uint turn = 0u; turn < SHARE; turn++) {
        own[turn] = pairs[start + min(turn * THREADS + THREAD, count - 1u)];
        low = min(low, own[turn].x);
        high = max(high, own[turn].x);
        bucket_starts[turn * THREADS + THREAD] = 0u;
    }
    SYNC();
    atomicMin(nearest, low);
    atomicMax(farthest, high);
    SYNC();

    uint base = nearest, arrival[SHARE];
    float scale = float(CHUNK) / float(farthest - base + 1u);
    for (uint turn = 0u; turn < SHARE; turn++) {
        if (turn * THREADS + THREAD >= count) break;
        arrival[turn] = atomicAdd(bucket_starts[bucket_of(own[turn].x, base, scale)], 1u);
    }
    SYNC();

    uint before[SHARE], sum = 0u;
    for (uint turn = 0u; turn < SHARE; turn++) {
        before[turn] = sum;
        sum += bucket_starts[THREAD * SHARE + turn];
    }
    sum = sum_before(sum);
    for (uint turn = 0u; turn < SHARE; turn++) bucket_starts[THREAD * SHARE + turn] = sum + before[turn];
    SYNC();

    for (uint turn = 0u; turn < SHARE; turn++) {
        if (turn * THREADS + THREAD >= count) break;
        dealt[bucket_starts[bucket_of(own[turn].x, base, scale)] + arrival[turn]] = own[turn];
    }
    SYNC();

    for (uint index = THREAD; index < count; index += THREADS) {
        uvec2 pair = dealt[index];
        uint bucket = bucket_of(pair.x, base, scale);
        uint rank = bucket_starts[bucket], stop = bucket_starts[bucket + 1u];
        for (uint other = rank; other < stop; other++) rank += uint(precedes(dealt[other], pair));
        pairs[start + rank] = pair;
    }
}
