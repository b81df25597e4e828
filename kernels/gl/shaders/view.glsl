// What changes from frame to frame. `program.py` packs it.
layout(std140) uniform View {
    vec3 eye;        float near;
    vec3 right;      float fx;
    vec3 down;       float fy;
    vec3 forward;    bool antialiased;
    vec3 background; bool with_alpha;
    uvec2 size;
    uvec2 tile_grid;
    bool opacity_follows_volume;
    uint tet_count;  // Zero when nothing is deformed.
    uint slot_count;
    uint pair_capacity;
    uint merge_passes;
};

// From blended colour and the light that is left to what the picture stores.
vec4 finished_pixel(vec3 colour, float light) {
    vec4 pixel = vec4(colour + light * background, 1.0);
    if (with_alpha) pixel = vec4(colour / max(1.0 - light, 1e-6), 1.0 - light);
    return floor(pixel * 255.0 + 0.5) / 255.0;  // Drivers need not round to the nearest.
}
