//! The driver's linker, which needs no toolkit.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use super::{Kind, Piece, portable};
use crate::driver::Context;
use crate::driver::sys::{self, CUlinkState};
use crate::error::{Error, Result};
use crate::files::NRT_PTX;

const LOG_BYTES: usize = 1 << 16;

/// Links `pieces` and `nrt.ptx`, held to `registers`.
pub(super) fn link(context: &Context, pieces: &[Piece<'_>], registers: u32) -> Result<Vec<u8>> {
    let _entered = context.enter_relaxed()?;
    let mut link = Link::new()?;
    link.add(&Piece::ptx("nrt.ptx", &portable(NRT_PTX)), Some(registers))?;
    pieces.iter().try_for_each(|piece| link.add(piece, None))?;
    link.complete()
}

/// One use of the driver's linker. A context must be current while it lives.
struct Link {
    state: CUlinkState,
    /// The driver keeps pointers to both of these.
    log: Vec<u8>,
    _values: Box<[*mut c_void; 2]>,
}

impl Link {
    fn new() -> Result<Self> {
        let mut log = vec![0u8; LOG_BYTES];
        let mut options = [sys::CU_JIT_ERROR_LOG_BUFFER, sys::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = Box::new([log.as_mut_ptr().cast(), (LOG_BYTES - 1) as *mut c_void]);
        let mut state = null_mut();
        // SAFETY: the log and the values outlive the state, and the log keeps its last NUL.
        unsafe { sys::cuLinkCreate_v2(2, options.as_mut_ptr(), values.as_mut_ptr(), &mut state) }?;
        Ok(Self { state, log, _values: values })
    }

    fn add(&mut self, piece: &Piece<'_>, registers: Option<u32>) -> Result<()> {
        let Piece { name, bytes, .. } = piece;
        let kind = match piece.kind {
            Kind::Cubin => sys::CU_JIT_INPUT_CUBIN,
            Kind::Ptx => sys::CU_JIT_INPUT_PTX,
            Kind::Library => sys::CU_JIT_INPUT_LIBRARY,
        };
        let (data, len) = (bytes.as_ptr().cast_mut().cast(), bytes.len());
        let (count, mut option) = (registers.is_some().into(), sys::CU_JIT_MAX_REGISTERS);
        let mut value = registers.unwrap_or(0) as usize as *mut c_void;
        let (state, label) = (self.state, name.as_ptr());
        // SAFETY: the driver only reads the data and the option, and keeps no pointer to them.
        unsafe {
            sys::cuLinkAddData_v2(state, kind, data, len, label, count, &mut option, &mut value)
        }
        .map_err(|error| self.failure(&format!("{}: {error}", name.to_string_lossy())))
    }

    fn complete(self) -> Result<Vec<u8>> {
        let (mut image, mut len) = (null_mut(), 0);
        // SAFETY: the image is `len` bytes that live as long as the state.
        unsafe {
            sys::cuLinkComplete(self.state, &mut image, &mut len)
                .map_err(|error| self.failure(&error.to_string()))?;
            Ok(std::slice::from_raw_parts(image.cast::<u8>(), len).to_vec())
        }
    }

    fn failure(&self, summary: &str) -> Error {
        let log = CStr::from_bytes_until_nul(&self.log).unwrap_or_default().to_string_lossy();
        Error::Link(format!("{}\n{summary}", log.trim_end()).trim_start().to_owned())
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // SAFETY: the state is ours.
        drop(unsafe { sys::cuLinkDestroy(self.state) });
    }
}
