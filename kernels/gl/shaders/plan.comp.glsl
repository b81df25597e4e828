// One workgroup turns the tiles' counts into places in the list of pairs, and into jobs.
// A thread has a run of tiles. If the lists do not fit, no later stage does anything.
#include "view.glsl"
#include "workgroup.glsl"
#include "prefix_sum.glsl"
#include "jobs.glsl"

layout(std430) buffer Tallies { uint large_count; uint steps[]; };
layout(std430) writeonly buffer Cursors { uint cursors[]; };
layout(std430) writeonly buffer Chunks { Totals totals; Job chunks[]; };
layout(std430) writeonly buffer Segments { Job segments[]; };
layout(std430) writeonly buffer Dispatches { uvec4 sort_long, sort_short, merge, blend; };
layout(std430) writeonly buffer Status { uint pairs_needed, longest_list; };

// Tiles are ranked by the power of two that holds their count; rank 0 is the longest.
const uint RANKS = 32u;
shared uint chunks_of_rank[RANKS + 1u], segments_of_rank[RANKS + 1u];
shared uint pair_count, pair_kibis, longest;

uint rank_of(uint count) { return uint(30 - findMSB(count - 1u)); }

uvec4 workgroups(uint jobs, uint each) {
    return uvec4(min(jobs, GROUPS_A_ROW), parts(jobs, GROUPS_A_ROW), each, 0u);
}

// Once the ranks' counts have become where their jobs start.
void announce(uint pairs, uint segment_length, bool fits) {
    uint all_chunks = chunks_of_rank[RANKS], long_chunks = chunks_of_rank[rank_of(SHORT_CHUNK)];
    uint all_segments = segments_of_rank[RANKS];
    totals = Totals(all_chunks, long_chunks, all_segments, segment_length, large_count, fits);
    sort_long = workgroups(long_chunks, 1u);
    sort_short = workgroups(all_chunks - long_chunks, 1u);
    merge = workgroups(chunks_of_rank[rank_of(CHUNK)], MERGE_GROUPS);
    blend = workgroups(all_segments, 1u);
    pairs_needed = pairs;
    longest_list = longest;
}

void list_jobs(uint tile, uint start, uint count, uint segment_length) {
    uint jobs = parts(count, CHUNK), at = atomicAdd(chunks_of_rank[rank_of(count)], jobs);
    for (uint part = 0u; part < jobs; part++) chunks[at + part] = Job(tile, start, count, part);
    jobs = parts(count, segment_length);
    at = atomicAdd(segments_of_rank[rank_of(count)], jobs);
    for (uint part = 0u; part < jobs; part++) segments[at + part] = Job(tile, start, count, part);
}

void main() {
    uint tile_count = tile_grid.x * tile_grid.y, share = parts(tile_count, THREADS);
    uint first = THREAD * share, stop = min(first + share, tile_count);
    if (THREAD <= RANKS) chunks_of_rank[THREAD] = segments_of_rank[THREAD] = 0u;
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
    uint start = 0u;
    if (own_pairs > 0u) start = atomicAdd(pair_count, own_pairs);
    if (own_kibis > 0u) atomicAdd(pair_kibis, own_kibis);
    if (own_longest > 0u) atomicMax(longest, own_longest);
    barrier();

    uint pairs = pair_kibis < 1u << 21 ? pair_count : ~0u;  // The count itself may have wrapped.
    bool fits = pairs <= pair_capacity && merges_for(longest) <= merge_passes;
    uint fair_share = 2u << findMSB(pairs / SEGMENTS_A_FRAME | 1u);
    uint segment_length = clamp(fair_share, MIN_SEGMENT, MAX_SEGMENT);
    count = count_before;
    for (uint tile = first; fits && tile < stop; tile++) {
        count += steps[tile];
        if (count == 0u) continue;
        atomicAdd(chunks_of_rank[rank_of(count)], parts(count, CHUNK));
        atomicAdd(segments_of_rank[rank_of(count)], parts(count, segment_length));
    }
    barrier();

    uvec2 jobs_before = uvec2(0u);
    for (uint rank = 0u; THREAD <= RANKS && rank < THREAD; rank++) {
        jobs_before += uvec2(chunks_of_rank[rank], segments_of_rank[rank]);
    }
    barrier();
    if (THREAD <= RANKS) {
        chunks_of_rank[THREAD] = jobs_before.x;
        segments_of_rank[THREAD] = jobs_before.y;
    }
    barrier();
    if (THREAD == 0u) {
        announce(pairs, segment_length, fits);
        large_count = steps[tile_count] = 0u;
    }
    barrier();

    count = count_before;
    for (uint tile = first; tile < stop; tile++) {
        count += steps[tile];
        steps[tile] = 0u;
        cursors[tile] = count == 0u ? EMPTY_TILE : start;
        if (fits && count > 0u) list_jobs(tile, start, count, segment_length);
        start += count;
    }
}
