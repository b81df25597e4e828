// A thread deforms, culls, projects and shades one splat. The workgroup counts each tile's splats.
#include "view.glsl"
#include "workgroup.glsl"
#include "footprint.glsl"
#include "boxes.glsl"
#include "deform.glsl"

// Each slot's splat, then the places, then each group's flags: GL guarantees only eight blocks.
layout(std430) readonly buffer Slots { uint slots[]; };
layout(std430) readonly buffer Looks { float looks[]; };
layout(std430) readonly buffer Harmonics { int sh[]; };
layout(std430) writeonly buffer Footprints { uvec4 footprints[]; };
layout(std430) writeonly buffer Boxes { uvec2 boxes[]; };  // Depth bits and box word.
// A tile's count is the sum of the steps up to it, so a row of a large box costs two atomics.
layout(std430) buffer Tallies { uint large_count; uint steps[]; };

uint field(uint slot, uint rows, uint row) { return (slot / 16u * rows + row) * 16u + slot % 16u; }
float place_row(uint slot, uint row) {
    return uintBitsToFloat(slots[slot_count + field(slot, 4u, row)]);
}
float look(uint slot, uint row) { return looks[field(slot, LOOK_ROWS, row)]; }
vec3 look3(uint slot, uint row) {
    return vec3(look(slot, row), look(slot, row + 1u), look(slot, row + 2u));
}

// The view-dependent part of the colour, in SH steps.
vec3 view_colour(uint slot, vec3 d) {
    vec3 dd = d * d;
    float harmonics[15] = float[](
        d.y, d.z, d.x,
        d.x * d.y, d.y * d.z, 3.0 * dd.z - 1.0, d.x * d.z, dd.x - dd.y,
        d.y * (3.0 * dd.x - dd.y), d.x * d.y * d.z, d.y * (5.0 * dd.z - 1.0),
        d.z * (5.0 * dd.z - 3.0), d.x * (5.0 * dd.z - 1.0), d.z * (dd.x - dd.y),
        d.x * (dd.x - 3.0 * dd.y));
    vec3 colour = vec3(0.0);
    for (uint term = 0u; term < SH_TERMS; term++) {
        int word = sh[field(slot, SH_TERMS, term)];
        vec3 steps = vec3(word >> 21, word << 11 >> 21, word << 22 >> 22);
        colour += SH_WEIGHTS[term] * harmonics[term] * steps;
    }
    return colour * vec3(1.0, 1.0, 2.0);
}

// Writes the splat's footprint and returns its box, which is empty if it is culled.
Box project(uint slot, out float depth) {
    const Box CULLED = Box(uvec2(0u), uvec2(0u));
    vec3 centre = vec3(place_row(slot, 0u), place_row(slot, 1u), place_row(slot, 2u));
    float reach = place_row(slot, REACH);
    uint flags = slots[slot_count * 5u + slot / 16u] >> slot % 16u;
    mat3 gradient;
    bool moves = deform(slot, centre, gradient);

    vec3 offset = centre - eye;
    depth = dot(offset, forward);
    if (!(depth > near) || (flags & 1u) != 0u) return CULLED;
    vec2 focal = vec2(fx, fy), half_size = 0.5 * vec2(size);
    vec2 slope = vec2(dot(offset, right), dot(offset, down)) / depth;
    vec2 limit = FRUSTUM_MARGIN * half_size / focal, lean = clamp(slope, -limit, limit);
    vec3 across = (fx / depth * (right - lean.x * forward)) * gradient;
    vec3 downward = (fy / depth * (down - lean.y * forward)) * gradient;
    vec2 beyond = max(abs(slope * focal) - half_size, 0.0) / MAX_SIGMAS;
    vec2 bound = vec2(dot(across, across), dot(downward, downward)) * reach * reach + BLUR;
    if (!(beyond.x * beyond.x < bound.x && beyond.y * beyond.y < bound.y)) return CULLED;

    vec3 upper = look3(slot, FACTOR), lower = look3(slot, FACTOR + 3u);
    vec3 colour = look3(slot, COLOUR);
    float opacity = look(slot, OPACITY);
    uint splat = slots[slot];
    mat3 factor = mat3(upper.x, upper.y, lower.x, 0.0, upper.z, lower.y, 0.0, 0.0, lower.z);
    across *= factor;
    downward *= factor;
    vec2 variance = vec2(dot(across, across), dot(downward, downward)) + BLUR;
    vec3 normal = cross(across, downward);
    float sharp_area = dot(normal, normal);
    float area = sharp_area + BLUR * (variance.x + variance.y - BLUR);
    if (moves && opacity_follows_volume) opacity = volume_opacity(opacity, gradient);
    if (antialiased) opacity *= sqrt(sharp_area / area);
    if (!(255.0 * opacity > 1.0 && area < 1e37)) return CULLED;
    float level = log2(255.0 * opacity);
    vec2 pixel = slope * focal + half_size, radius = sqrt(variance * (level / FALLOFF));
    vec2 first = max(floor(pixel - radius + 0.5), 0.0);
    vec2 last = min(floor(pixel + radius - 0.5), vec2(size - 1u));
    if (!(first.x <= last.x && first.y <= last.y)) return CULLED;

    if (SH_TERMS > 0u) {
        vec3 direction = normalize(moves ? unrotate(offset, gradient) : offset);
        colour += look(slot, SH_STEP) * view_colour(slot, direction);
    }
    colour = clamp(colour, 0.0, MAX_COLOUR);
    if ((flags & 0x10000u) != 0u) colour = mix(colour, vec3(TINT[0], TINT[1], TINT[2]), TINT_SHARE);

    float y_gain = sqrt(FALLOFF / variance.y), thinness = inversesqrt(area);
    vec2 shape = thinness * vec2(y_gain * variance.y, dot(across, downward));
    footprints[2u * splat] = floatBitsToUint(vec4(pixel, shape));
    footprints[2u * splat + 1u] = uvec4(
        floatBitsToUint(vec2(y_gain, level)), packed_red_green(colour), floatBitsToUint(colour.b));
    uvec2 first_tile = uvec2(first) / TILE;
    return Box(first_tile, uvec2(last) / TILE - first_tile + 1u);
}

void count_run(uint first_tile, uint tiles, uint splats) {
    atomicAdd(steps[first_tile], splats);
    atomicAdd(steps[first_tile + tiles], -splats);
}

void main() {
    uint slot = WORKGROUP * THREADS + THREAD;
    Box box = Box(uvec2(0u), uvec2(0u));
    if (slot < slot_count) {
        float depth;
        box = project(slot, depth);
        if (box.extent.x > SMALL_BOX || box.extent.y > SMALL_BOX) {
            uint large = atomicAdd(large_count, 1u);
            boxes[slot_count + large] = uvec2(slot, box.extent.x | box.extent.y << 16);
            for (uint row = 0u; row < box.extent.y; row++) {
                count_run(tile_at(box.first + uvec2(0u, row)), box.extent.x, 1u);
            }
            box.extent = uvec2(0u);
        }
        boxes[slot] = uvec2(floatBitsToUint(depth), box_word(box));
    }

    window_tallies[THREAD] = 0u;
    if (box.extent.x > 0u) window_word = box_word(box);
    barrier();
    uvec2 corner = window_corner();
    FOR_EACH_PLACE(place, box) {
        uint cell = window_cell(place, corner);
        if (cell == OUTSIDE) count_run(tile_at(place), 1u, 1u);
        else atomicAdd(window_tallies[cell], 1u);
    }
    barrier();
    if (window_tallies[THREAD] > 0u) count_run(own_tile(corner), 1u, window_tallies[THREAD]);
}
