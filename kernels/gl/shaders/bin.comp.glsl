// Writes a (depth, slot) pair into the list of each tile in a splat's box, in no order.
// The first workgroups share the large splats; in the others a thread has one slot.
#include "view.glsl"
#include "workgroup.glsl"
#include "boxes.glsl"
#include "jobs.glsl"

layout(std430) readonly buffer Boxes { uvec2 boxes[]; };
layout(std430) readonly buffer Chunks { Totals totals; };
layout(std430) buffer Cursors { uint cursors[]; };
layout(std430) writeonly buffer Pairs { uvec2 pairs[]; };

const uint TEAM = 16u;

void bin_large_splats() {
    uint team = (WORKGROUP * THREADS + THREAD) / TEAM;
    for (uint large = team; large < totals.large_splats; large += LARGE_GROUPS * THREADS / TEAM) {
        uvec2 entry = boxes[slot_count + large], depth_and_box = boxes[entry.x];
        uvec2 first = box_of(depth_and_box.y).first;
        uint width = entry.y & 0xFFFFu, tiles = width * (entry.y >> 16);
        for (uint index = THREAD % TEAM; index < tiles; index += TEAM) {
            uint tile = tile_at(first + uvec2(index % width, index / width));
            pairs[atomicAdd(cursors[tile], 1u)] = uvec2(depth_and_box.x, entry.x);
        }
    }
}

void main() {
    if (!totals.fits) return;
    if (WORKGROUP < LARGE_GROUPS) {
        bin_large_splats();
        return;
    }
    uint slot = (WORKGROUP - LARGE_GROUPS) * THREADS + THREAD;
    uvec2 depth_and_box = slot < slot_count ? boxes[slot] : uvec2(0u);
    Box box = box_of(depth_and_box.y);

    window_tallies[THREAD] = 0u;
    if (box.extent.x > 0u) window_word = depth_and_box.y;
    SYNC();
    uvec2 corner = window_corner();
    FOR_EACH_PLACE(place, box) {
        uint cell = window_cell(place, corner);
        if (cell != OUTSIDE) atomicAdd(window_tallies[cell], 1u);
    }
    SYNC();
    uint tally = window_tallies[THREAD];
    if (tally > 0u) window_tallies[THREAD] = atomicAdd(cursors[own_tile(corner)], tally);
    SYNC();
    FOR_EACH_PLACE(place, box) {
        uint cell = window_cell(place, corner), at;
        if (cell == OUTSIDE) at = atomicAdd(cursors[tile_at(place)], 1u);
        else at = atomicAdd(window_tallies[cell], 1u);
        pairs[at] = uvec2(depth_and_box.x, slot);
    }
}
