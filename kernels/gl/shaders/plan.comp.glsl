// One workgroup turns the tiles' counts into places in the list of pairs, and into jobs.
#include "view.glsl"
#include "workgroup.glsl"
#include "prefix_sum.glsl"
#include "jobs.glsl"

layout(std430) buffer Tallies { uint large_count; uint steps[]; };
layout(std430) writeonly buffer Cursors { uint cursors[]; };
layout(std430) writeonly buffer Chunks { Totals totals; uint pad[3]; Job chunks[]; };
layout(std430) writeonly buffer Segments { Job segments[]; };
layout(std430) writeonly buffer Dispatches { uvec4 sort_groups, merge_groups, blend_groups; };
layout(std430) writeonly buffer Status { uint pairs_needed, longest_list; };

// Tiles are ranked by the power of two that holds their count; rank 0 is the longest.
shared uint chunks_of_rank[32], segments_of_rank[32];
shared uint pair_count, pair_kibis, longest;

uint rank_of(uint count) { return uint(30 - findMSB(max(count, 1u) - 1u)); }
uint parts(uint count, uint part_length) { return (count + part_length - 1u) / part_length; }
uvec4 groups_for(uint jobs, uint groups_a_job) {
    return uvec4(min(jobs, GROUPS_A_ROW), parts(jobs, GROUPS_A_ROW), groups_a_job, 0u);
}

void main() {
    uint tile_count = tile_grid.x * tile_grid.y, share = parts(tile_count, THREADS);
    uint first = THREAD * share, stop = min(first + share, tile_count);
    if (THREAD < 32u) chunks_of_rank[THREAD] = segments_of_rank[THREAD] = 0u;
    if (THREAD == 0u) pair_count = pair_kibis = longest = 0u;

    uint count = 0u;
    for (uint tile = first; tile < stop; tile++) count += steps[tile];
    uint count_before = sum_before(count), own_pairs = 0u, own_kibis = 0u, own_longest = 0u;
    count = count_before;
    for (uint tile = first; tile < stop; tile++) {
        count += steps[tile];
        own_pairs += count;
        own_kibis += count >> 10;
        own_longest = max(own_longest, count);
    }
    uint start = atomicAdd(pair_count, own_pairs);
    atomicAdd(pair_kibis, own_kibis);
    atomicMax(longest, own_longest);
    SYNC();

    uint pairs = pair_kibis < 1u << 21 ? pair_count : ~0u;  // The count itself may have wrapped.
    bool fits = pairs <= pair_capacity && merges_for(longest) <= merge_passes;
    uint segment_length = clamp(2u << max(findMSB(pairs / SEGMENTS_A_FRAME), 0), MIN_SEGMENT, MAX_SEGMENT);
    count = count_before;
    for (uint tile = first; tile < stop; tile++) {
        count += steps[tile];
        atomicAdd(chunks_of_rank[rank_of(count)], parts(count, CHUNK));
        atomicAdd(segments_of_rank[rank_of(count)], parts(max(count, 1u), segment_length));
    }
    SYNC();

    uint chunks_before = 0u, segments_before = 0u;
    for (uint rank = 0u; THREAD <= 32u && rank < THREAD; rank++) {
        chunks_before += chunks_of_rank[rank];
        segments_before += segments_of_rank[rank];
    }
    SYNC();
    if (THREAD < 32u) {
        chunks_of_rank[THREAD] = chunks_before;
        segments_of_rank[THREAD] = segments_before;
    }
    if (THREAD == rank_of(CHUNK)) merge_groups = groups_for(fits ? chunks_before : 0u, CHUNK / THREADS);
    if (THREAD == 32u) {
        totals = Totals(chunks_before, segments_before, segment_length, large_count, fits);
        sort_groups = groups_for(fits ? chunks_before : 0u, 1u);
        blend_groups = groups_for(fits ? segments_before : 0u, 1u);
        pairs_needed = pairs;
        longest_list = longest;
        large_count = steps[tile_count] = 0u;
    }
    SYNC();

    count = count_before;
    for (uint tile = first; tile < stop; tile++) {
        count += steps[tile];
        steps[tile] = 0u;
        if (!fits) continue;
        uint own_chunks = parts(count, CHUNK), own_segments = parts(max(count, 1u), segment_length);
        uint at = atomicAdd(chunks_of_rank[rank_of(count)], own_chunks);
        for (uint part = 0u; part < own_chunks; part++) chunks[at + part] = Job(tile, start, count, part);
        at = atomicAdd(segments_of_rank[rank_of(count)], own_segments);
        for (uint part = 0u; part < own_segments; part++) segments[at + part] = Job(tile, start, count, part);
        cursors[tile] = start;
        start += count;
    }
}
