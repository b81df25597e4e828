layout(std430) readonly buffer Chunks { Totals totals; uint pad[3]; Job chunks[]; };
layout(std430) readonly buffer FileOrder { uint splat_of_slot[]; };
layout(std430) buffer Pairs { uvec2 pairs[]; };

// Front to back; ties keep the file's order.
bool precedes(uvec2 a, uvec2 b) {
    if (a.x == b.x && a.y != b.y) return splat_of_slot[a.y] < splat_of_slot[b.y];
    return a.x < b.x;
}
