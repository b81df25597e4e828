// One instance is a footprint, cut to one band of rows. Its quad is the square round the circle
// u² + v² = level, which on screen is a parallelogram with a level top and bottom.
#include "view.glsl"
#include "footprint.glsl"

in vec4 centre_x_gain_shear;
in vec2 y_gain_level;
in uint red_green;
in float blue;
in float band_top;

out vec2 uv;
flat out vec4 colour_level;

void main() {
    vec2 centre = centre_x_gain_shear.xy;
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    float y_gain = y_gain_level.x, level = y_gain_level.y, radius = sqrt(level);
    float y = clamp(centre.y + side.y * radius / y_gain, band_top, band_top + float(BAND));
    uv = vec2(side.x * radius, y_gain * (y - centre.y));
    float x = centre.x + (uv.x + centre_x_gain_shear.w * uv.y) / centre_x_gain_shear.z;
    colour_level = vec4(unpacked_colour(red_green, blue), level);
    gl_Position = vec4(vec2(x, y) / vec2(size) * 2.0 - 1.0, 0.0, 1.0);
}
