// A footprint is eight words: x, y, x_gain, shear, y_gain, level, red and green, blue.
// `picture.py` says what they mean.

uint packed_red_green(vec3 colour) {
    uvec2 fixed_point = uvec2(colour.rg * 4096.0 + 0.5);
    return fixed_point.r << 16 | fixed_point.g;
}

vec3 unpacked_colour(uint red_green, float blue) {
    return vec3(vec2(red_green >> 16, red_green & 0xFFFFu) / 4096.0, blue);
}
