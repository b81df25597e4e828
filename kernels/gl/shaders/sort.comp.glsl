// A workgroup sorts one chunk of a tile's list in shared memory. It deals the pairs into buckets
// that span the chunk's own depths, then ranks each pair among the few that share its bucket.
#include "view.glsl"
#include "workgroup.glsl"
#include "prefix_sum.glsl"
#include "jobs.glsl"
#include "order.glsl"

const uint SHARE = CHUNK / THREADS;

shared uvec4 dealt_depths[CHUNK / 4u];
shared uint dealt_slots[CHUNK];
shared uint bucket_starts[CHUNK + 1u];
shared uint nearest, farthest;

uint bucket_of(uint depth, uint base, float scale) {
    return min(uint(float(depth - base) * scale), CHUNK - 1u);
}

uvec2 dealt(uint index) { return uvec2(dealt_depths[index / 4u][index % 4u], dealt_slots[index]); }

// Depths are compared four at a time; neighbours from other buckets fall on the right side anyway.
uint rank_between(uvec2 pair, uint first, uint stop) {
    uint nearer = first & ~3u, no_farther = nearer;
    for (uint quad = first / 4u; quad * 4u < stop; quad++) {
        uvec4 depths = dealt_depths[quad];
        for (uint index = 0u; index < 4u; index++) {
            nearer += uint(depths[index] < pair.x);
            no_farther += uint(depths[index] <= pair.x);
        }
    }
    if (no_farther == nearer + 1u) return nearer;
    nearer = first;
    for (uint other = first; other < stop; other++) nearer += uint(precedes(dealt(other), pair));
    return nearer;
}

void main() {
    if (WORKGROUP >= totals.chunks) return;
    Job job = chunks[WORKGROUP];
    uint start = job.start + job.part * CHUNK, count = min(job.count - job.part * CHUNK, CHUNK);

    if (THREAD == 0u) {
        dealt_depths[(count - 1u) / 4u] = uvec4(~0u);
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
        uint at = bucket_starts[bucket_of(own[turn].x, base, scale)] + arrival[turn];
        dealt_depths[at / 4u][at % 4u] = own[turn].x;
        dealt_slots[at] = own[turn].y;
    }
    SYNC();

    for (uint index = THREAD; index < count; index += THREADS) {
        uvec2 pair = dealt(index);
        uint bucket = bucket_of(pair.x, base, scale);
        pairs[start + rank_between(pair, bucket_starts[bucket], bucket_starts[bucket + 1u])] = pair;
    }
}
