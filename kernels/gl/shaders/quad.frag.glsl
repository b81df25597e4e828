in vec2 uv;
flat in vec4 colour_level;

out vec4 premultiplied;

void main() {
    float power = colour_level.w - dot(uv, uv);
    if (power < 0.0) discard;
    premultiplied = vec4(colour_level.rgb, 1.0) * min(exp2(power) / 255.0, MAX_ALPHA);
}
