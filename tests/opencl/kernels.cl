// Spins for `delay` steps, then adds `amount` to `count` values.
kernel void add(global uint *values, uint count, uint amount, uint delay) {
    volatile uint noise = amount;
    for (uint step = 0; step < delay; step++) noise = noise * 3 + 1;
    for (uint index = get_global_id(0); index < count; index += get_global_size(0))
        values[index] += amount;
}

// Doubles the value behind each stored pointer that is not null.
kernel void follow(global const ulong *pointers) {
    global uint *value = (global uint *)pointers[get_global_id(0)];
    if (value) *value *= 2;
}

// Reverses one work-group's values.
kernel void reverse(global uint *values, local uint *scratch) {
    size_t index = get_local_id(0);
    scratch[index] = values[index];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[index] = scratch[get_local_size(0) - 1 - index];
}
