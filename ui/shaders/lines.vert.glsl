#version 330
// Four vertices widen one line into a strip, since core GL has no smooth or wide lines.
// Instances would need less data, but software GL draws each by itself.
uniform sampler2D ends; // a texel a cage vertex, in camera space; w is the opacity
uniform vec2 size;   // of the viewport, in points
uniform float focal; // in points
uniform float reach; // from the line's middle to the strip's edge, in points

in ivec2 line;
out vec2 place;
out float across;
out float opacity;

// In points. Shorter lines fade, or a distant cage would turn into a blot.
const float SHORTEST_FULL_LINE = 20.0;

// A point behind the camera slides along its line until it is in front.
vec2 on_screen(vec3 point, vec3 other) {
    float near = 0.01 * other.z;
    if (point.z < near) point = mix(point, other, (near - point.z) / (other.z - point.z));
    return focal * point.xy / point.z + 0.5 * size;
}

vec4 end_at(int vertex) {
    int width = textureSize(ends, 0).x;
    return texelFetch(ends, ivec2(vertex % width, vertex / width), 0);
}

void main() {
    vec4 start = end_at(line.x), end = end_at(line.y);
    place = vec2(0.0);
    across = (gl_VertexID & 1) == 0 ? -reach : reach;
    opacity = (gl_VertexID & 2) == 0 ? start.w : end.w;
    gl_Position = vec4(2.0, 2.0, 0.0, 1.0);
    if (max(start.z, end.z) <= 0.0 || max(start.w, end.w) <= 0.0) return;

    vec2 from = on_screen(start.xyz, end.xyz);
    vec2 to = on_screen(end.xyz, start.xyz);
    float span = max(distance(from, to), 1e-6);
    vec2 along = (to - from) / span;
    opacity *= min(span / SHORTEST_FULL_LINE, 1.0);
    place = ((gl_VertexID & 2) == 0 ? from : to) + across * vec2(-along.y, along.x);
    gl_Position = vec4((place / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
