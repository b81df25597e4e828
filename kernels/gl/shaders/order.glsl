layout(std430) readonly buffer Chunks { Totals totals; Job chunks[]; };
layout(std430) buffer Pairs { uvec2 pairs[]; };

// Front to back; ties keep the file's order.
bool precedes(uvec2 a, uvec2 b) { return (a.y < b.y ? a.x - 1u : a.x) < b.x; }
