#version 330
uniform float scale; // pixels to a point

in vec2 offset;
flat in vec3 mark_form;
flat in vec4 mark_fill;
flat in vec4 mark_rim;
out vec4 colour;

float coverage(float radius) {
    float to_diamond = (abs(offset.x) + abs(offset.y) - radius) * sqrt(0.5);
    float outside = mix(length(offset) - radius, to_diamond, mark_form.z);
    return clamp(0.5 - outside * scale, 0.0, 1.0);
}

void main() {
    colour = mix(mark_rim, mark_fill, coverage(mark_form.x));
    colour.a *= coverage(mark_form.x + mark_form.y);
}
