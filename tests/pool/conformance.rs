//! The conformance suite on the back ends that need no device.

#[expect(dead_code, reason = "the scripted tests use the rest")]
#[path = "support/fake.rs"]
mod fake;
#[path = "support/suite.rs"]
mod suite;

use anyhow::{Result, ensure};
use fake::{Fake, FakeStream};
use memsys::pool::{Host, HostStream, Options, Pool, View};
use memsys_testkit::Need;
use suite::Rig;

struct HostRig;

impl Rig for HostRig {
    type Backend = Host;

    fn pool(&self, options: Options) -> Result<Pool<Host>> {
        Ok(Pool::host(options)?)
    }

    fn stream(&self) -> Result<HostStream> {
        Ok(HostStream::new())
    }

    fn add(&self, view: View<'_, u32, Host>, amount: u32, _: bool, _: &HostStream) -> Result<()> {
        for value in (0..view.len()).map(|index| view.as_ptr().wrapping_add(index)) {
            // SAFETY: the value lies in the view, which no other thread is using.
            unsafe { *value = (*value).wrapping_add(amount) };
        }
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        Ok(())
    }
}

struct FakeRig {
    fake: Fake,
    eager: bool,
}

impl Rig for FakeRig {
    type Backend = Fake;

    fn pool(&self, options: Options) -> Result<Pool<Fake>> {
        Ok(Pool::with_backend(self.fake.clone(), options)?)
    }

    fn stream(&self) -> Result<FakeStream> {
        Ok(self.fake.device.lock().stream(self.eager))
    }

    fn add(&self, view: View<'_, u32, Fake>, amount: u32, _: bool, on: &FakeStream) -> Result<()> {
        let Some(start) = view.place() else { return Ok(()) };
        for word in self.fake.device.lock().touch(start, 4 * view.len(), on).as_chunks_mut().0 {
            *word = u32::from_ne_bytes(*word).wrapping_add(amount).to_ne_bytes();
        }
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        let mut device = self.fake.device.lock();
        device.run_all();
        ensure!(device.faults.is_empty(), "{:?}", device.faults);
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    let always = Need::new("host", Ok(()));
    let mut tests = suite::cases(&always, "host", || Ok(HostRig));
    for (layout, contiguous) in [("one_range", true), ("separate_pieces", false)] {
        for (streams, eager) in [("lazy", false), ("eager", true)] {
            let rig = move || Ok(FakeRig { fake: Fake::new(contiguous), eager });
            tests.extend(suite::cases(&always, &format!("fake_{layout}_{streams}"), rig));
        }
    }
    memsys_testkit::run(tests)
}
