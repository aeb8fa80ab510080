//! Functions that `nrt.ptx` exports, any other PTX imports, and the CPU calls as plain functions.

/// Defines or imports C functions, whose pointers must be null or live.
macro_rules! export {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)? $body:block
    )*) => {
        $(
            $(#[$doc])*
            #[cfg(any(not(target_arch = "nvptx64"), feature = "nrt"))]
            #[cfg_attr(target_arch = "nvptx64", unsafe(no_mangle))]
            #[inline(never)]
            #[allow(dead_code, non_snake_case, missing_docs, unused_unsafe, clippy::missing_safety_doc)]
            pub unsafe extern "C" fn $name($($arg: $type),*) $(-> $result)? {
                // SAFETY: the caller passes pointers that are null or live.
                unsafe { $body }
            }
        )*

        // An importer has no use for the bodies, but checking them keeps their imports in use.
        $(
            #[cfg(all(target_arch = "nvptx64", not(feature = "nrt")))]
            #[allow(unused_unsafe)]
            // SAFETY: it is never called.
            const _: unsafe fn($($type),*) $(-> $result)? = |$($arg),*| unsafe { $body };
        )*

        #[cfg(all(target_arch = "nvptx64", not(feature = "nrt")))]
        #[allow(missing_docs)]
        unsafe extern "C" {
            $(pub fn $name($($arg: $type),*) $(-> $result)?;)*
        }
    };
}
pub(crate) use export;
