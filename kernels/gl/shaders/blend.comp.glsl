// A workgroup blends one segment of a tile's list, THREADS splats at a time.
// Each thread fetches a splat and finds the 4×4 blocks that its ellipse touches. Then each thread
// blends a row of four pixels, and visits only the splats that touch its block.
// If a tile has several segments, the workgroup that ends last joins them.
#include "view.glsl"
#include "workgroup.glsl"
#include "footprint.glsl"
#include "jobs.glsl"

layout(std430) readonly buffer Chunks { Totals totals; };
layout(std430) readonly buffer Segments { Job segments[]; };
layout(std430) readonly buffer Pairs { uvec2 pairs[]; };
layout(std430) readonly buffer Footprints { uvec4 footprints[]; };
layout(std430) coherent buffer Cursors { uint cursors[]; };
layout(std430) coherent buffer Layers { vec4 layers[]; };
layout(rgba8, binding = 0) writeonly uniform image2D picture;

const uint WORDS = THREADS / 32u;
const float OPAQUE = log2(255.0 * MAX_ALPHA);

// A batch's splats. With x and y counted from the tile's first pixel, alpha is MAX_ALPHA times
// 2^(level - u² - v²), where v = v0 + y_gain y and u = u0 + x_gain x - shear v.
shared vec4 u0_v0_gains[THREADS];
shared uvec4 shear_level_colour[THREADS];  // Red and green are half floats in one word.
// First which blocks each splat touches, in two words; then, transposed, a word for each block
// and each 32 splats, with the nearest in the top bit. One array serves both, because NVIDIA's GL
// has only 48 KiB for all the workgroups on a multiprocessor. A last row of zeros ends the walk.
shared uint touches[WORDS + 1u][64];
shared uint last_open_batch, segments_done;

// Bits of the blocks that the ellipse touches: the tile's upper half, and its lower half.
uvec2 touched_blocks(vec4 shape, float shear, float radius_squared) {
    float radius = sqrt(radius_squared);
    float widest_at = shear * radius * inversesqrt(1.0 + shear * shear);
    vec2 rows = (vec2(-radius, radius) - shape.y) * (0.25 / shape.w) + vec2(0.25, 1.0);
    uvec2 row_span = uvec2(clamp(rows, 0.0, 8.0)), blocks = uvec2(0u);
    float top = shape.y + 4.0 * shape.w * float(row_span.x), eighths = 1.0 / (32.0 * shape.z);
    vec2 offsets = vec2(0.25, 1.0) / 8.0 - shape.x * eighths;
    for (uint row = row_span.x; row < row_span.y; row++, top += 4.0 * shape.w) {
        vec2 v = clamp(vec2(-widest_at, widest_at), top, top + 3.0 * shape.w);
        vec2 u = shear * v + vec2(-1.0, 1.0) * sqrt(abs(radius_squared - v * v));
        uvec2 span = uvec2(8.0 * clamp(u * eighths + offsets, 0.0, 1.0));
        uint bits = ((1u << span.y) - (1u << span.x)) << row % 4u * 8u;
        if (row < 4u) blocks.x |= bits;
        else blocks.y |= bits;
    }
    return blocks;
}

void stage_splat(uvec4 first, uvec4 second, bool present, vec2 corner) {
    vec4 geometry = uintBitsToFloat(first);
    vec3 rest = uintBitsToFloat(second.xyw), colour = unpacked_colour(second.z, rest.z);
    vec2 gains = vec2(geometry.z, rest.x);
    vec4 shape = vec4(gains * (corner + 0.5 - geometry.xy), gains);
    u0_v0_gains[THREAD] = shape;
    shear_level_colour[THREAD] = uvec4(
        first.w, floatBitsToUint(rest.y - OPAQUE), packHalf2x16(colour.rg), second.w);
    uvec2 blocks = uvec2(0u);
    if (present) blocks = touched_blocks(shape, geometry.w, rest.y);
    // Stored so that four words in a row are splats that lie eight apart.
    uint at = THREAD % 8u * 4u + THREAD / 8u % 4u;
    touches[THREAD / 32u][at] = blocks.x;
    touches[THREAD / 32u][32u + at] = blocks.y;
}

// Which of this thread's 32 splats touch each of its two blocks.
uvec2 transposed_touches() {
    uint block = THREAD % 32u * 2u;
    uvec2 bits = uvec2(0u);
    for (uint index = 0u; index < 8u; index++) {
        uint bytes = 0u;
        for (uint splat = 0u; splat < 4u; splat++) {
            uint blocks = touches[THREAD / 32u][(block & 32u) + index * 4u + splat];
            bytes = bytes * 256u + (blocks >> block % 32u & 3u);
        }
        bits = bits * 2u + (uvec2(bytes, bytes >> 1) & 0x01010101u);
    }
    return bits;
}

bool is_spent(vec4 light) { return max(max(light.x, light.y), max(light.z, light.w)) < SPENT; }

uint next_word(inout uint words, out uint word, uint block) {
    word = words & 15u;
    words >>= 4;
    return touches[word][block];
}

// One flat loop keeps a GPU's neighbouring threads in step, though their blocks differ.
void blend_batch(uint block, vec2 pixel, inout mat4x3 colours, inout vec4 light) {
    uint words = WORDS;  // Those that are not empty, four bits each.
    for (uint word = WORDS - 1u; word > 0u; word--) {
        if (touches[word][block] != 0u) words = words << 4 | word;
    }
    uint word = 0u, waiting = touches[0][block];
    if (waiting == 0u) waiting = next_word(words, word, block);

    while (waiting != 0u) {
        int bit = findMSB(waiting);
        uint splat = word * 32u + 31u - uint(bit);
        vec4 shape = u0_v0_gains[splat];
        uvec4 rest = shear_level_colour[splat];
        waiting ^= 1u << bit;
        if (waiting == 0u) waiting = next_word(words, word, block);

        float v = shape.y + shape.w * pixel.y;
        float left = shape.z * pixel.x + (shape.x - uintBitsToFloat(rest.x) * v);
        vec4 u = vec4(left, left + shape.z * vec3(1, 2, 3));
        vec4 power = (uintBitsToFloat(rest.y) - v * v) - u * u;
        vec4 weight = light * clamp(exp2(power) * step(-OPAQUE, power), 0.0, 1.0);
        colours += outerProduct(vec3(unpackHalf2x16(rest.z), uintBitsToFloat(rest.w)), weight);
        light -= MAX_ALPHA * weight;
    }
}

uint layer_texel(uint segment, uint x) { return (segment * 4u + x) * THREADS + THREAD; }

void join_layers(uint first, uint count, out mat4x3 colours, out vec4 light) {
    colours = mat4x3(0.0);
    light = vec4(1.0);
    for (uint segment = first; segment < first + count && !is_spent(light); segment++) {
        for (uint x = 0u; x < 4u; x++) {
            vec4 layer = layers[layer_texel(segment, x)];
            colours[x] += light[x] * layer.rgb;
            light[x] *= layer.a;
        }
    }
}

void main() {
    if (WORKGROUP >= totals.segments) return;
    Job job = segments[WORKGROUP];
    uint skipped = job.part * totals.segment_length;
    uint start = job.start + merges_for(job.count) % 2u * pair_capacity + skipped;
    uint count = min(job.count - skipped, totals.segment_length);
    uvec2 corner = uvec2(job.tile % tile_grid.x, job.tile / tile_grid.x) * TILE;
    // Thirty-two threads cover a compact 16×8 pixels, where the blocks' lists are most alike.
    uvec2 place = uvec2(THREAD / 4u % 4u + THREAD / 32u % 2u * 4u,
                        THREAD / 16u % 2u + THREAD / 64u * 2u);
    uvec2 pixel = place * 4u + uvec2(0u, THREAD % 4u);

    mat4x3 colours = mat4x3(0.0);
    vec4 light = vec4(all(lessThan(corner + pixel, size)));
    if (THREAD < 64u) touches[WORDS][THREAD] = 0u;
    if (THREAD == 0u) last_open_batch = 0u;
    uint splat = THREAD < count ? pairs[start + THREAD].y : 0u;
    for (uint done = 0u; done < count; done += THREADS) {
        uvec4 first = footprints[2u * splat], second = footprints[2u * splat + 1u];
        uint following = done + THREADS + THREAD;
        splat = following < count ? pairs[start + following].y : 0u;
        if (!is_spent(light)) last_open_batch = done;
        barrier();
        if (last_open_batch != done) break;
        stage_splat(first, second, done + THREAD < count, vec2(corner));
        barrier();
        uvec2 bits = transposed_touches();
        barrier();
        touches[THREAD / 32u][THREAD % 32u * 2u] = bits.x;
        touches[THREAD / 32u][THREAD % 32u * 2u + 1u] = bits.y;
        barrier();
        if (!is_spent(light)) blend_batch(place.y * 8u + place.x, vec2(pixel), colours, light);
    }
    colours *= MAX_ALPHA;

    uint layer_count = parts(job.count, totals.segment_length);
    if (layer_count > 1u) {
        for (uint x = 0u; x < 4u; x++) {
            layers[layer_texel(WORKGROUP, x)] = vec4(colours[x], light[x]);
        }
        memoryBarrierBuffer();
        barrier();
        // Binning left the tile's cursor at the end of its list; it now counts finished segments.
        uint list_end = job.start + job.count;
        if (THREAD == 0u) segments_done = atomicAdd(cursors[job.tile], 1u) + 1u - list_end;
        memoryBarrierBuffer();
        barrier();
        if (segments_done < layer_count) return;
        join_layers(WORKGROUP - job.part, layer_count, colours, light);
    }
    for (uint x = 0u; x < 4u; x++) {
        ivec2 texel = ivec2(corner + pixel + uvec2(x, 0u));
        imageStore(picture, texel, finished_pixel(colours[x], light[x]));
    }
}
