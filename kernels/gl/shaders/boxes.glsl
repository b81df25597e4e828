// The tiles that a splat may touch, and how a workgroup tallies them.

// A box's word holds its first column and row, and its width and height. Culled and large splats
// have none; a large one is listed after the slots, with its last column and row.
const uint SMALL_BOX = 4u;

struct Box { uvec2 first; uvec2 extent; };

uint box_word(Box box) {
    return box.first.x | box.first.y << 10 | box.extent.x << 20 | box.extent.y << 26;
}

Box box_of(uint word) {
    return Box(uvec2(word, word >> 10) & 1023u, uvec2(word >> 20, word >> 26) & 63u);
}

uint tile_at(uvec2 place) { return place.y * tile_grid.x + place.x; }

// A workgroup's splats are neighbours, so it tallies a window of 16×16 tiles in shared memory, a
// tile to a thread, and goes to global memory once a tile. Any visible splat may place the window.
shared uint window_word;
shared uint window_tallies[THREADS];
const uint OUTSIDE = ~0u;

uvec2 window_corner() { return max(box_of(window_word).first, 7u) - 7u; }

uint window_cell(uvec2 place, uvec2 corner) {
    uvec2 cell = place - corner;
    return (cell.x | cell.y) < 16u ? cell.y * 16u + cell.x : OUTSIDE;
}

uint own_tile(uvec2 corner) { return tile_at(corner + uvec2(THREAD % 16u, THREAD / 16u)); }

// Walks a box row by row in one loop, which diverges less than two.
uvec2 next_place(uvec2 place, Box box) {
    bool wraps = place.x + 1u == box.first.x + box.extent.x;
    return wraps ? uvec2(box.first.x, place.y + 1u) : uvec2(place.x + 1u, place.y);
}

#define FOR_EACH_PLACE(place, box) \
    for (uvec2 place = box.first; place.y < box.first.y + box.extent.y; \
         place = next_place(place, box))
