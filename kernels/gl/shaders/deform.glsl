// The twin of splats/deform.py, which explains the maths.

// Each slot's three weights and tetrahedron, then each tetrahedron's vertices.
layout(std430) readonly buffer Ties { uvec4 ties[]; };
layout(std430) readonly buffer Maps { vec4 maps[]; };

// Moves `centre`; returns false for an unbound splat.
bool deform(uint slot, inout vec3 centre, out mat3 gradient) {
    gradient = mat3(1.0);
    if (tet_count == 0u) return false;
    uvec4 tie = ties[slot];
    if (tie.w >= tet_count) return false;
    uvec4 at = 3u * ties[slot_count + tie.w];
    vec3 weights = uintBitsToFloat(tie.xyz);
    mat3x4 rows;
    for (uint row = 0u; row < 3u; row++) {
        vec4 last = maps[at.w + row];
        rows[row] = last + weights.x * (maps[at.x + row] - last)
                         + weights.y * (maps[at.y + row] - last)
                         + weights.z * (maps[at.z + row] - last);
    }
    centre = vec4(0.5 * centre, 1.0) * rows;
    gradient = transpose(mat3(rows));
    return true;
}

float volume_opacity(float opacity, mat3 gradient) {
    float volume = clamp(determinant(gradient), 0.6, 1.8);
    return 1.0 - pow(max(1.0 - opacity, 1e-30), 1.0 / volume);
}

// Turns `vector` back by the rotation nearest to the gradient.
vec3 unrotate(vec3 vector, mat3 gradient) {
    mat3 j = gradient;
    j *= 0.45 / (sqrt(dot(j[0], j[0]) + dot(j[1], j[1]) + dot(j[2], j[2])) + 1e-20);
    vec3 skew = vec3(j[1].z - j[2].y, j[2].x - j[0].z, j[0].y - j[1].x);
    float trace = j[0].x + j[1].y + j[2].z, shift = 0.45 * 0.65;
    mat3 s = j + transpose(j) + mat3(shift - trace);
    mat4 m = mat4(s[0], skew.x, s[1], skew.y, s[2], skew.z, skew, shift + trace);
    for (int squaring = 0; squaring < 4; squaring++) m = transpose(m) * m;
    vec4 q = m[3];
    float largest = q.w;
    for (int row = 0; row < 3; row++) {
        if (m[row][row] > largest) q = m[row];
        largest = max(largest, m[row][row]);
    }
    q = normalize(q / largest);
    vec3 once = cross(vector, q.xyz);
    return vector + 2.0 * (q.w * once + cross(once, q.xyz));
}
