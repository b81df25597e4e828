#version 330
// Each instance is a square round one mark.
uniform vec2 corner; // of the viewport in the window, in points
uniform vec2 size;   // of the viewport, in points

in vec2 centre;
in vec3 form;        // radius, the rim's width, and 1 for a diamond or 0 for a disc
in vec4 fill;
in vec4 rim;
out vec2 offset;
flat out vec3 mark_form;
flat out vec4 mark_fill;
flat out vec4 mark_rim;

void main() {
    offset = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * (form.x + form.y + 1.0);
    mark_form = form;
    mark_fill = fill;
    mark_rim = rim;
    vec2 place = centre + offset - corner;
    gl_Position = vec4((place / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
