// Rows are one word too long, which spreads a column over the memory's banks.
shared uint addends[THREADS / 32u][33], row_sums[THREADS / 32u];

// The sum of `value` over the threads before this one. All threads call it, once.
uint sum_before(uint value) {
    addends[THREAD / 32u][THREAD % 32u] = value;
    barrier();
    if (THREAD < THREADS / 32u) {
        uint sum = 0u;
        for (uint index = 0u; index < 32u; index++) {
            uint addend = addends[THREAD][index];
            addends[THREAD][index] = sum;
            sum += addend;
        }
        row_sums[THREAD] = sum;
    }
    barrier();
    uint before = addends[THREAD / 32u][THREAD % 32u];
    for (uint row = 0u; row < THREAD / 32u; row++) before += row_sums[row];
    return before;
}
