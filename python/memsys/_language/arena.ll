; Objects in a thread's own memory. No other thread sees them, so nothing here is atomic.
;
;   arena + 0         i32      a bit for each of the 24 granules that is free
;   arena + 16 + 32k  %header  of an object whose first granule is k
;   arena + 32 + 32k           its data, up to the next object's header
;
; Its MemInfo pointer is arena + 1 + 32k. That is odd, which no pointer to the heap is, and with that
; bit cleared the address of the data is 24 bytes on, as in a MemInfo. A list that outgrows the arena
; keeps one granule, which holds the size of its data on the heap.

%header = type { i32, i32, i8* } ; the count, the granules, the data

declare i32 @"llvm.cttz.i32"(i32, i1)
declare i32 @"llvm.ctpop.i32"(i32)
declare i32 @"NRT_stage_is_watched"()
declare i8* @"NRT_Allocate"(i64)
declare void @"NRT_Free"(i8*)
declare i8* @"NRT_MemInfo_alloc"(i64)
declare i8* @"NRT_MemInfo_alloc_aligned"(i64, i32)
declare i8* @"NRT_MemInfo_new_varsize"(i64)
declare i8* @"NRT_MemInfo_varsize_realloc"(i8*, i64)
declare void @"NRT_incref"(i8*)
declare void @"NRT_decref"(i8*)

; Stats and checked mode must see every object, so with either on the arena starts full.
define linkonce_odr void @"memsys_arena_open"(i8* %arena) alwaysinline {
  %answer = call i32 @"NRT_stage_is_watched"()
  %is_watched = icmp ne i32 %answer, 0
  %free = select i1 %is_watched, i32 0, i32 16777215
  %bits = bitcast i8* %arena to i32*
  store i32 %free, i32* %bits
  ret void
}

define internal i1 @"is_local"(i8* %meminfo) alwaysinline {
  %address = ptrtoint i8* %meminfo to i64
  %is_odd = trunc i64 %address to i1
  ret i1 %is_odd
}

define internal %header* @"header_of"(i8* %meminfo) alwaysinline {
  %start = getelementptr i8, i8* %meminfo, i64 15
  %header = bitcast i8* %start to %header*
  ret %header* %header
}

define internal i32* @"bits_of"(i8* %meminfo, i32 %granules) alwaysinline {
  %first = call i32 @"llvm.cttz.i32"(i32 %granules, i1 true)
  %before = shl i32 %first, 5
  %back = xor i32 %before, -1
  %arena = getelementptr i8, i8* %meminfo, i32 %back
  %bits = bitcast i8* %arena to i32*
  ret i32* %bits
}

define internal i64 @"room_after"(%header* %header) alwaysinline {
  %granules_at = getelementptr %header, %header* %header, i32 0, i32 1
  %granules = load i32, i32* %granules_at
  %held = call i32 @"llvm.ctpop.i32"(i32 %granules)
  %wide = zext i32 %held to i64
  %span = shl i64 %wide, 5
  %room = sub i64 %span, 16
  ret i64 %room
}

; The granules for a header and `size` bytes. It is 25 if no arena has as many.
define internal i32 @"granules_for"(i64 %size) alwaysinline {
  %is_small = icmp ule i64 %size, 752
  %bounded = select i1 %is_small, i64 %size, i64 753
  %short = trunc i64 %bounded to i32
  %padded = add i32 %short, 47
  %count = lshr i32 %padded, 5
  ret i32 %count
}

; The bits of `free` at which a run of `count` starts. Each step halves what is left to check.
define internal i32 @"runs"(i32 %free, i32 %count) alwaysinline {
  %by1 = lshr i32 %count, 1
  %left1 = sub i32 %count, %by1
  %moved1 = lshr i32 %free, %by1
  %runs1 = and i32 %free, %moved1
  %by2 = lshr i32 %left1, 1
  %left2 = sub i32 %left1, %by2
  %moved2 = lshr i32 %runs1, %by2
  %runs2 = and i32 %runs1, %moved2
  %by3 = lshr i32 %left2, 1
  %left3 = sub i32 %left2, %by3
  %moved3 = lshr i32 %runs2, %by3
  %runs3 = and i32 %runs2, %moved3
  %by4 = lshr i32 %left3, 1
  %left4 = sub i32 %left3, %by4
  %moved4 = lshr i32 %runs3, %by4
  %runs4 = and i32 %runs3, %moved4
  %by5 = lshr i32 %left4, 1
  %moved5 = lshr i32 %runs4, %by5
  %runs5 = and i32 %runs4, %moved5
  ret i32 %runs5
}

; An object in the first room that fits, or null. A null arena has no room.
define internal i8* @"take"(i8* %arena, i64 %size) alwaysinline {
  %is_closed = icmp eq i8* %arena, null
  br i1 %is_closed, label %none, label %search
search:
  %bits = bitcast i8* %arena to i32*
  %free = load i32, i32* %bits
  %count = call i32 @"granules_for"(i64 %size)
  %runs = call i32 @"runs"(i32 %free, i32 %count)
  %is_full = icmp eq i32 %runs, 0
  br i1 %is_full, label %none, label %found
found:
  %first = call i32 @"llvm.cttz.i32"(i32 %runs, i1 true)
  %past = shl i32 1, %count
  %ones = sub i32 %past, 1
  %granules = shl i32 %ones, %first
  %rest = xor i32 %free, %granules
  store i32 %rest, i32* %bits
  %before = shl i32 %first, 5
  %offset = or i32 %before, 1
  %meminfo = getelementptr i8, i8* %arena, i32 %offset
  %data = getelementptr i8, i8* %meminfo, i64 31
  %header = call %header* @"header_of"(i8* %meminfo)
  %counted = insertvalue %header { i32 1, i32 0, i8* null }, i32 %granules, 1
  %whole = insertvalue %header %counted, i8* %data, 2
  store %header %whole, %header* %header, align 16
  ret i8* %meminfo
none:
  ret i8* null
}

define linkonce_odr i8* @"memsys_arena_MemInfo_alloc"(i8* %arena, i64 %size) alwaysinline {
  %local = call i8* @"take"(i8* %arena, i64 %size)
  %is_full = icmp eq i8* %local, null
  br i1 %is_full, label %heap, label %done
done:
  ret i8* %local
heap:
  %meminfo = call i8* @"NRT_MemInfo_alloc"(i64 %size)
  ret i8* %meminfo
}

define linkonce_odr i8* @"memsys_arena_MemInfo_alloc_aligned"(i8* %arena, i64 %size, i32 %align) alwaysinline {
  %is_unstated = icmp eq i32 %align, 0
  %divisor = select i1 %is_unstated, i32 1, i32 %align
  %excess = urem i32 32, %divisor
  %is_met = icmp eq i32 %excess, 0
  %usable = select i1 %is_met, i8* %arena, i8* null
  %local = call i8* @"take"(i8* %usable, i64 %size)
  %is_full = icmp eq i8* %local, null
  br i1 %is_full, label %heap, label %done
done:
  ret i8* %local
heap:
  %meminfo = call i8* @"NRT_MemInfo_alloc_aligned"(i64 %size, i32 %align)
  ret i8* %meminfo
}

; A list starts with 304 bytes, 10 granules, since it can grow only into granules that follow it.
define linkonce_odr i8* @"memsys_arena_MemInfo_new_varsize"(i8* %arena, i64 %size) alwaysinline {
  %is_short = icmp ult i64 %size, 304
  %ample = select i1 %is_short, i64 304, i64 %size
  %roomy = call i8* @"take"(i8* %arena, i64 %ample)
  %is_tight = icmp eq i8* %roomy, null
  br i1 %is_tight, label %tight, label %done
done:
  ret i8* %roomy
tight:
  %meminfo = call i8* @"new_tight_varsize"(i8* %arena, i64 %size)
  ret i8* %meminfo
}

define internal i8* @"new_tight_varsize"(i8* %arena, i64 %size) noinline {
  %local = call i8* @"take"(i8* %arena, i64 %size)
  %is_full = icmp eq i8* %local, null
  br i1 %is_full, label %heap, label %done
done:
  ret i8* %local
heap:
  %meminfo = call i8* @"NRT_MemInfo_new_varsize"(i64 %size)
  ret i8* %meminfo
}

define linkonce_odr i64 @"memsys_arena_room"(i8* %meminfo, i64 %size) alwaysinline {
  %is_local = call i1 @"is_local"(i8* %meminfo)
  br i1 %is_local, label %local, label %heap
heap:
  ret i64 %size
local:
  %header = call %header* @"header_of"(i8* %meminfo)
  %room = call i64 @"room_after"(%header* %header)
  ret i64 %room
}

define linkonce_odr i8* @"memsys_arena_MemInfo_data_fast"(i8* %meminfo) alwaysinline {
  %is_null = icmp eq i8* %meminfo, null
  br i1 %is_null, label %none, label %read
read:
  %is_local = call i1 @"is_local"(i8* %meminfo)
  %offset = select i1 %is_local, i64 23, i64 24
  %field = getelementptr i8, i8* %meminfo, i64 %offset
  %place = bitcast i8* %field to i8**
  %data = load i8*, i8** %place, align 8
  ret i8* %data
none:
  ret i8* null
}

; Gives null, and changes nothing, if memory has run out.
define linkonce_odr i8* @"memsys_arena_MemInfo_varsize_realloc"(i8* %meminfo, i64 %size) noinline {
  %is_local = call i1 @"is_local"(i8* %meminfo)
  br i1 %is_local, label %local, label %heap
heap:
  %resized = call i8* @"NRT_MemInfo_varsize_realloc"(i8* %meminfo, i64 %size)
  ret i8* %resized
local:
  %header = call %header* @"header_of"(i8* %meminfo)
  %granules_at = getelementptr %header, %header* %header, i32 0, i32 1
  %data_at = getelementptr %header, %header* %header, i32 0, i32 2
  %granules = load i32, i32* %granules_at
  %data = load i8*, i8** %data_at
  %bits = call i32* @"bits_of"(i8* %meminfo, i32 %granules)
  %free = load i32, i32* %bits
  %usable = or i32 %free, %granules
  %negated = sub i32 0, %granules
  %lowest = and i32 %granules, %negated
  %inside = getelementptr i8, i8* %meminfo, i64 31
  %size_at = bitcast i8* %inside to i64*
  %is_inside = icmp eq i8* %data, %inside
  br i1 %is_inside, label %in_place, label %outside
in_place:
  %count = call i32 @"granules_for"(i64 %size)
  %runs = call i32 @"runs"(i32 %usable, i32 %count)
  %run_here = and i32 %runs, %lowest
  %fits = icmp ne i32 %run_here, 0
  %size_inside = call i64 @"room_after"(%header* %header)
  br i1 %fits, label %grow, label %allocate
grow:
  %past = shl i32 %lowest, %count
  %needed = sub i32 %past, %lowest
  %grown = or i32 %needed, %granules
  store i32 %grown, i32* %granules_at
  %rest = xor i32 %usable, %grown
  store i32 %rest, i32* %bits
  ret i8* %inside
outside:
  %size_outside = load i64, i64* %size_at
  br label %allocate
allocate:
  ; Whole words, for the copy. A size that wraps is left for the heap to refuse.
  %old_size = phi i64 [ %size_inside, %in_place ], [ %size_outside, %outside ]
  %padded = add i64 %size, 7
  %rounded = and i64 %padded, -8
  %wraps = icmp ult i64 %rounded, %size
  %new_size = select i1 %wraps, i64 %size, i64 %rounded
  %block = call i8* @"NRT_Allocate"(i64 %new_size)
  %shrinks = icmp ult i64 %new_size, %old_size
  %kept = select i1 %shrinks, i64 %new_size, i64 %old_size
  %words = lshr i64 %kept, 3
  %source = bitcast i8* %data to i64*
  %target = bitcast i8* %block to i64*
  %failed = icmp eq i8* %block, null
  br i1 %failed, label %done, label %next
next:
  %at = phi i64 [ 0, %allocate ], [ %after, %copy ]
  %is_copied = icmp uge i64 %at, %words
  br i1 %is_copied, label %copied, label %copy
copy:
  %from = getelementptr i64, i64* %source, i64 %at
  %to = getelementptr i64, i64* %target, i64 %at
  %word = load i64, i64* %from
  store i64 %word, i64* %to
  %after = add i64 %at, 1
  br label %next
copied:
  store i8* %block, i8** %data_at
  store i64 %new_size, i64* %size_at
  store i32 %lowest, i32* %granules_at
  %vacated = xor i32 %usable, %lowest
  store i32 %vacated, i32* %bits
  br i1 %is_inside, label %done, label %release
release:
  call void @"NRT_Free"(i8* %data)
  br label %done
done:
  ret i8* %block
}

define linkonce_odr void @"memsys_arena_incref"(i8* %meminfo) alwaysinline {
  %is_local = call i1 @"is_local"(i8* %meminfo)
  br i1 %is_local, label %local, label %heap
heap:
  call void @"NRT_incref"(i8* %meminfo)
  ret void
local:
  %header = call %header* @"header_of"(i8* %meminfo)
  %count_at = getelementptr %header, %header* %header, i32 0, i32 0
  %count = load i32, i32* %count_at
  %more = add i32 %count, 1
  store i32 %more, i32* %count_at
  ret void
}

define linkonce_odr void @"memsys_arena_decref"(i8* %meminfo) alwaysinline {
  %is_local = call i1 @"is_local"(i8* %meminfo)
  br i1 %is_local, label %local, label %heap
heap:
  call void @"NRT_decref"(i8* %meminfo)
  ret void
local:
  %header = call %header* @"header_of"(i8* %meminfo)
  %whole = load %header, %header* %header, align 16
  %count = extractvalue %header %whole, 0
  %is_last = icmp eq i32 %count, 1
  br i1 %is_last, label %last, label %lower
lower:
  %fewer = sub i32 %count, 1
  %count_at = getelementptr %header, %header* %header, i32 0, i32 0
  store i32 %fewer, i32* %count_at
  ret void
last:
  %granules = extractvalue %header %whole, 1
  %bits = call i32* @"bits_of"(i8* %meminfo, i32 %granules)
  %free = load i32, i32* %bits
  %freed = or i32 %free, %granules
  store i32 %freed, i32* %bits
  %data = extractvalue %header %whole, 2
  %inside = getelementptr i8, i8* %meminfo, i64 31
  %is_inside = icmp eq i8* %data, %inside
  br i1 %is_inside, label %done, label %release
release:
  call void @"NRT_Free"(i8* %data)
  br label %done
done:
  ret void
}
