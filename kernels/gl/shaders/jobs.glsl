// The plan cuts each tile's list into parts twice: chunks to sort, and segments to blend.
// Both lists of jobs start with the longest tiles, so the tiles with several parts come first.
struct Job {
    uint tile;
    uint start;  // Of the tile's whole list, in `pairs`.
    uint count;
    uint part;
};

struct Totals {
    uint chunks;
    uint long_chunks;  // Of the tiles with more than SHORT_CHUNK pairs.
    uint segments;
    uint segment_length;
    uint large_splats;
    bool fits;
};

const uint EMPTY_TILE = ~0u;  // In place of a tile's cursor.

uint parts(uint count, uint part_length) { return (count + part_length - 1u) / part_length; }

// Merge passes that a list needs. Each moves it to the other half of `pairs`.
uint merges_for(uint count) {
    uint passes = 0u;
    for (uint sorted = CHUNK; sorted < count; sorted *= MERGE_WAYS) passes++;
    return passes;
}
