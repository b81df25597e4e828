shared uvec4 addends[THREADS / 4];
shared uint row_sums[THREADS / 16];

// The sum of `value` over the threads before this one. All threads call it, once.
uint sum_before(uint value) {
    uint row = THREAD / 16u;
    addends[THREAD / 4u][THREAD % 4u] = value;
    SYNC();
    uint before = 0u, all_of_row = 0u;
    for (uint quad = 0u; quad < 4u; quad++) {
        uvec4 four = addends[row * 4u + quad];
        for (uint index = 0u; index < 4u; index++) {
            before = quad * 4u + index == THREAD % 16u ? all_of_row : before;
            all_of_row += four[index];
        }
    }
    if (THREAD % 16u == 0u) row_sums[row] = all_of_row;
    SYNC();
    for (uint earlier = 0u; earlier < row; earlier++) before += row_sums[earlier];
    return before;
}
