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
shared vec4 colour_level[THREADS];
shared float shears[THREADS];
shared uvec4 blocks_of_splat[2][THREADS / 4u];  // Upper and lower half; a byte for each row.
shared uint splats_of_block[WORDS][64];  // The nearest splat is the top bit.
shared uint last_open_batch, segments_done;

// Bits of the blocks that the ellipse touches in one row of blocks.
uint blocks_in_row(vec4 shape, float shear, float radius_squared, float widest_at, uint row) {
    float top = shape.y + shape.w * float(4u * row), bottom = top + 3.0 * shape.w;
    vec3 v = clamp(vec3(-widest_at, widest_at, 0.0), top, bottom);
    vec3 room = radius_squared - v * v;
    vec2 u = shear * v.xy - shape.x + vec2(-1.0, 1.0) * sqrt(max(room.xy, 0.0));
    uvec2 span = uvec2(clamp(u * (0.25 / shape.z) + vec2(0.25, 1.0), 0.0, 8.0));
    return room.z >= 0.0 ? ((1u << span.y) - 1u) & (0xFFu << span.x) : 0u;
}

void stage_splat(uvec4 first, uvec4 second, bool present, vec2 corner) {
    vec4 geometry = uintBitsToFloat(first);
    vec3 rest = uintBitsToFloat(second.xyw);
    vec2 gains = vec2(geometry.z, rest.x);
    vec4 shape = vec4(gains * (corner + 0.5 - geometry.xy), gains);
    float shear = geometry.w, level = rest.y;
    u0_v0_gains[THREAD] = shape;
    colour_level[THREAD] = vec4(unpacked_colour(second.z, rest.z), level - OPAQUE);
    shears[THREAD] = shear;

    float widest_at = shear * sqrt(level / (1.0 + shear * shear));
    uvec2 blocks = uvec2(0u);
    if (present) {
        for (uint row = 0u; row < 8u; row++) {
            blocks[row / 4u] |= blocks_in_row(shape, shear, level, widest_at, row) << row % 4u * 8u;
        }
    }
    // Stored so that one vector holds four splats that lie eight apart.
    uint at = THREAD / 32u * 8u + THREAD % 8u, component = THREAD / 8u % 4u;
    blocks_of_splat[0][at][component] = blocks.x;
    blocks_of_splat[1][at][component] = blocks.y;
}

// Transposes the bits: a thread does 32 splats for two blocks.
void list_splats_of_blocks() {
    uint word = THREAD / 32u, block = THREAD % 32u * 2u;
    uvec2 bits = uvec2(0u);
    for (uint index = 0u; index < 8u; index++) {
        uvec4 four = blocks_of_splat[block / 32u][word * 8u + index] >> block % 32u & 3u;
        uint bytes = ((four.x * 256u + four.y) * 256u + four.z) * 256u + four.w;
        bits = bits * 2u + (uvec2(bytes, bytes >> 1) & 0x01010101u);
    }
    splats_of_block[word][block] = bits.x;
    splats_of_block[word][block + 1u] = bits.y;
}

bool is_spent(vec4 light) { return all(lessThan(light, vec4(SPENT))); }

// One counted loop with no branch in it keeps a GPU's neighbouring threads in step.
void blend_batch(uint block, vec2 pixel, inout mat4x3 colours, inout vec4 light) {
    int hits = 0;
    uint words_left = 0u, waiting = 0u, last_of_word = 0u;
    for (uint word = 0u; word < WORDS; word++) {
        uint bits = splats_of_block[word][block];
        hits += bitCount(bits);
        words_left |= min(bits, 1u) << WORDS - 1u - word;
    }
    for (; hits > 0; hits--) {
        if (waiting == 0u) {
            int top = findMSB(words_left);
            words_left ^= 1u << top;
            waiting = splats_of_block[WORDS - 1u - uint(top)][block];
            last_of_word = (WORDS - uint(top)) * 32u - 1u;
        }
        int bit = findMSB(waiting);
        waiting ^= 1u << bit;
        uint splat = last_of_word - uint(bit);
        vec4 shape = u0_v0_gains[splat], paint = colour_level[splat];
        float v = shape.y + shape.w * pixel.y;
        vec4 u = shape.x + shape.z * pixel.x - shears[splat] * v + shape.z * vec4(0, 1, 2, 3);
        vec4 power = paint.w - v * v - u * u;
        vec4 weight = light * clamp(exp2(power), 0.0, 1.0);
        weight = mix(weight, vec4(0.0), lessThan(power, vec4(-OPAQUE)));
        colours += outerProduct(paint.rgb, weight);
        light -= MAX_ALPHA * weight;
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
    uvec2 place = uvec2(THREAD / 4u % 4u + THREAD / 32u % 2u * 4u, THREAD / 16u % 2u + THREAD / 64u * 2u);
    uvec2 pixel = place * 4u + uvec2(0u, THREAD % 4u);

    mat4x3 colours = mat4x3(0.0);
    vec4 light = vec4(all(lessThan(corner + pixel, size)));
    if (THREAD == 0u) last_open_batch = 0u;
    uint slot = THREAD < count ? pairs[start + THREAD].y : 0u;
    for (uint done = 0u; done < count; done += THREADS) {
        uvec4 first = footprints[2u * slot], second = footprints[2u * slot + 1u];
        uint following = done + THREADS + THREAD;
        slot = following < count ? pairs[start + following].y : 0u;
        if (!is_spent(light)) last_open_batch = done;
        SYNC();
        if (last_open_batch != done) break;
        stage_splat(first, second, done + THREAD < count, vec2(corner));
        SYNC();
        list_splats_of_blocks();
        SYNC();
        if (!is_spent(light)) blend_batch(place.y * 8u + place.x, vec2(pixel), colours, light);
    }
    colours *= MAX_ALPHA;

    uint parts = (job.count + totals.segment_length - 1u) / totals.segment_length;
    if (parts > 1u) {
        for (uint x = 0u; x < 4u; x++) {
            layers[(WORKGROUP * 4u + x) * THREADS + THREAD] = vec4(colours[x], light[x]);
        }
        memoryBarrierBuffer();
        SYNC();
        // Binning left the tile's cursor at the end of its list; it now counts finished segments.
        if (THREAD == 0u) segments_done = atomicAdd(cursors[job.tile], 1u) - job.start - job.count + 1u;
        memoryBarrierBuffer();
        SYNC();
        if (segments_done < parts) return;
        colours = mat4x3(0.0);
        light = vec4(1.0);
        for (uint part = 0u; part < parts && !is_spent(light); part++) {
            for (uint x = 0u; x < 4u; x++) {
                vec4 layer = layers[((WORKGROUP - job.part + part) * 4u + x) * THREADS + THREAD];
                colours[x] += light[x] * layer.rgb;
                light[x] *= layer.a;
            }
        }
    }
    for (uint x = 0u; x < 4u; x++) {
        imageStore(picture, ivec2(corner + pixel + uvec2(x, 0u)), finished_pixel(colours[x], light[x]));
    }
}
