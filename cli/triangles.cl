// Counts the triangles of which each point, from `first` on, is a corner. The ordered neighbours
// of point p are entries[starts[p]] up to entries[starts[p + 1]].
kernel void count_triangles(global const ulong *starts, global const uint *entries, uint first,
                            global uint *triangles) {
    uint point = first + get_global_id(0), shared = 0;
    for (ulong next = starts[point]; next < starts[point + 1]; next++) {
        uint other = entries[next];
        ulong mine = starts[point], theirs = starts[other];
        while (mine < starts[point + 1] && theirs < starts[other + 1]) {
            uint a = entries[mine], b = entries[theirs];
            shared += a == b;
            mine += a <= b;
            theirs += b <= a;
        }
    }
    triangles[get_global_id(0)] = shared / 2;
}
