#include "view.glsl"

uniform sampler2D blended;

out vec4 pixel;

void main() {
    vec4 sum = texelFetch(blended, ivec2(gl_FragCoord.xy), 0);
    pixel = finished_pixel(sum.rgb, 1.0 - sum.a);
}
