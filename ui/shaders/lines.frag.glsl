#version 330
uniform vec3 tint;
uniform float reach;
uniform float scale; // pixels to a point
uniform vec2 pointer;

in vec2 place;
in float across;
in float opacity;
out vec4 colour;

const float SPOTLIGHT_RADIUS = 110.0;
const float SPOTLIGHT_GAIN = 4.0;

void main() {
    float coverage = clamp((reach - abs(across)) * scale, 0.0, 1.0);
    float lit = 1.0 - smoothstep(0.0, SPOTLIGHT_RADIUS, distance(place, pointer));
    colour = vec4(tint, coverage * min(opacity * mix(1.0, SPOTLIGHT_GAIN, lit), 0.9));
}
