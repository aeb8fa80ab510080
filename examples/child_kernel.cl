// Enqueues a child that squares `count` values. A failed enqueue shows only here, inside the
// kernel, so the parent stores its status for the host.
kernel void parent(global uint *values, uint count, global int *status) {
    *status = enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(count), ^{
        size_t index = get_global_id(0);
        values[index] *= values[index];
    });
}
