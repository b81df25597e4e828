// Writes a (depth, splat) pair into the list of each tile in a splat's box, in no order.
// The first workgroups share the empty tiles and the large splats;
// in the others a thread has one slot.
#include "view.glsl"
#include "workgroup.glsl"
#include "boxes.glsl"
#include "jobs.glsl"

layout(std430) readonly buffer Boxes { uvec2 boxes[]; };
layout(std430) readonly buffer Chunks { Totals totals; };
layout(std430) readonly buffer Slots { uint splat_of_slot[]; };
layout(std430) buffer Cursors { uint cursors[]; };
layout(std430) writeonly buffer Pairs { uvec2 pairs[]; };

layout(rgba8, binding = 0) writeonly uniform image2D picture;

const uint TEAM = 16u;

void bin_large_splats() {
    uint team = (WORKGROUP * THREADS + THREAD) / TEAM;
    for (uint large = team; large < totals.large_splats; large += LARGE_GROUPS * THREADS / TEAM) {
        uvec2 entry = boxes[slot_count + large], depth_and_box = boxes[entry.x];
        uvec2 first = box_of(depth_and_box.y).first;
        uvec2 pair = uvec2(depth_and_box.x, splat_of_slot[entry.x]);
        uint width = entry.y & 0xFFFFu, tiles = width * (entry.y >> 16);
        for (uint index = THREAD % TEAM; index < tiles; index += TEAM) {
            uint tile = tile_at(first + uvec2(index % width, index / width));
            pairs[atomicAdd(cursors[tile], 1u)] = pair;
        }
    }
}

// This stage waits on memory anyway, so here it costs less than a workgroup a tile in blending.
void fill_empty_tiles() {
    for (uint tile = WORKGROUP; tile < tile_grid.x * tile_grid.y; tile += LARGE_GROUPS) {
        if (cursors[tile] != EMPTY_TILE) continue;
        uvec2 corner = uvec2(tile % tile_grid.x, tile / tile_grid.x) * TILE;
        for (uint pixel = THREAD; pixel < TILE * TILE; pixel += THREADS) {
            ivec2 place = ivec2(corner + uvec2(pixel % TILE, pixel / TILE));
            imageStore(picture, place, finished_pixel(vec3(0.0), 1.0));
        }
    }
}

void main() {
    if (!totals.fits) return;
    if (WORKGROUP < LARGE_GROUPS) {
        fill_empty_tiles();
        bin_large_splats();
        return;
    }
    uint slot = (WORKGROUP - LARGE_GROUPS) * THREADS + THREAD;
    uvec2 depth_and_box = slot < slot_count ? boxes[slot] : uvec2(0u);
    Box box = box_of(depth_and_box.y);
    uvec2 pair = uvec2(depth_and_box.x, box.extent.x > 0u ? splat_of_slot[slot] : 0u);

    window_tallies[THREAD] = 0u;
    if (box.extent.x > 0u) window_word = depth_and_box.y;
    barrier();
    uvec2 corner = window_corner();
    FOR_EACH_PLACE(place, box) {
        uint cell = window_cell(place, corner);
        if (cell != OUTSIDE) atomicAdd(window_tallies[cell], 1u);
    }
    barrier();
    uint tally = window_tallies[THREAD];
    if (tally > 0u) window_tallies[THREAD] = atomicAdd(cursors[own_tile(corner)], tally);
    barrier();
    FOR_EACH_PLACE(place, box) {
        uint cell = window_cell(place, corner), at;
        if (cell == OUTSIDE) at = atomicAdd(cursors[tile_at(place)], 1u);
        else at = atomicAdd(window_tallies[cell], 1u);
        pairs[at] = pair;
    }
}
