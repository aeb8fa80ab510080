//! The conformance suite, and OpenCL's own cases, on every back end of every device.

#[path = "../pool/support/suite.rs"]
mod suite;

use std::process::{Command, ExitCode};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, ensure};
use cl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES, get_command_queue_info};
use memsys::opencl::{
    Arg, Context, Device, DeviceQueue, DeviceQueueOptions, Error, Kernel, Kind, OpenCl, Program,
    Queue, QueueOptions, Reason, address, kind_of, pool_with,
};
use memsys::pool::{Options, Pool, View};
use memsys_testkit::{Need, Trial};
use suite::Rig;

const SCENE: &str = "MEMSYS_TEST_SCENE";

/// A device, with what all of its tests share.
struct Bench {
    device: Device,
    built: OnceLock<(Context, Program)>,
}

impl Bench {
    fn parts(&self) -> &(Context, Program) {
        self.built.get_or_init(|| {
            let context = Context::new(&self.device).expect("no context");
            let program = Program::build(&context, include_str!("kernels.cl"), "");
            (context, program.expect("the kernels did not build"))
        })
    }

    fn queue(&self, options: QueueOptions) -> Result<Queue> {
        Ok(Queue::new(&self.parts().0, options)?)
    }

    fn kernel(&self, name: &str) -> Result<Kernel> {
        Ok(self.parts().1.kernel(name)?)
    }
}

struct ClRig {
    bench: Arc<Bench>,
    kind: Kind,
    out_of_order: bool,
    launches: Mutex<Vec<memsys::opencl::Event>>,
}

impl Rig for ClRig {
    type Backend = OpenCl;

    fn pool(&self, options: Options) -> Result<Pool<OpenCl>> {
        Ok(pool_with(&self.stream()?, self.kind, options)?)
    }

    fn stream(&self) -> Result<Queue> {
        self.bench.queue(QueueOptions::new().out_of_order(self.out_of_order))
    }

    fn add(&self, view: View<'_, u32, OpenCl>, amount: u32, slow: bool, on: &Queue) -> Result<()> {
        let (count, delay) = (view.len() as u32, u32::from(slow) * 3_000_000);
        let args = [Arg::buffer(view), Arg::value(&count), Arg::value(&amount), Arg::value(&delay)];
        // The suite expects its kernels in order. What follows the last is the pool's business.
        on.barrier()?;
        // SAFETY: the arguments match, and the kernel stays within `count`.
        let event = unsafe { self.bench.kernel("add")?.launch(on, &[4], Some(&[4]), &args) }?;
        self.launches.lock().unwrap().push(event);
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        Ok(self.launches.lock().unwrap().drain(..).try_for_each(|event| event.wait())?)
    }
}

fn stored_pointers(rig: &ClRig) -> Result<()> {
    let (pool, queue) = (rig.pool_of(0, 16)?, rig.stream()?);
    let near = pool.upload(&[1u32, 2, 3], &queue)?;
    let far = pool.upload(&vec![5u32; 4 * suite::WORDS], &queue)?;
    let (empty, mut follow) = (near.view(..0)?, rig.bench.kernel("follow")?);
    if rig.kind == Kind::Buffer {
        assert!(matches!(address(&near), Err(Error::NoAddress)));
        // SAFETY: the arguments match.
        let refused = unsafe { follow.set_args(&[Arg::buffer(&far), Arg::indirect(&near)]) };
        assert!(matches!(refused, Err(Error::NoAddress)));
        return Ok(());
    }
    let pointers = [address(empty)?, address(near.view(1..)?)?, address(far.view(7..)?)?];
    let table = pool.upload(&pointers, &queue)?;
    let args =
        [Arg::indirect(&near), Arg::buffer(&table), Arg::indirect(&far), Arg::indirect(empty)];
    // SAFETY: each pointer is null or to a value of a declared buffer.
    unsafe { follow.launch(&queue, &[3], None, &args) }?;
    assert_eq!((near.to_vec()?, far.view(6..9)?.to_vec()?), (vec![1, 4, 3], vec![5, 10, 5]));
    drop(far);
    pool.trim()?;
    // SAFETY: the first pointer is null.
    unsafe { follow.launch(&queue, &[1], None, &[Arg::buffer(&table)]) }?.wait()?;
    Ok(())
}

fn odd_offsets_work_or_are_refused(rig: &ClRig) -> Result<()> {
    let (pool, queue) = (rig.pool_of(0, 2)?, rig.stream()?);
    let buffer = pool.zeroed(3, &queue)?;
    assert_eq!(kind_of(&pool), rig.kind);
    let added = rig.add(buffer.view(1..2)?, 6, false, &queue);
    if rig.kind == Kind::Buffer {
        let error = added.expect_err("no sub-buffer starts there").to_string();
        ensure!(error.contains("CL_DEVICE_MEM_BASE_ADDR_ALIGN"), "{error}");
        return Ok(());
    }
    added?;
    assert_eq!(buffer.to_vec()?, [0, 6, 0]);
    Ok(())
}

fn launches_are_checked(bench: &Bench) -> Result<()> {
    let queue = bench.queue(QueueOptions::new().profiling(true))?;
    let pool = pool_with(&queue, Kind::Buffer, Options::new())?;
    let other = Queue::new(&Context::new(&bench.device)?, QueueOptions::new())?;
    assert!(matches!(pool.alloc::<u8>(1, &other), Err(memsys::pool::Error::ForeignStream)));
    let foreign = pool_with(&other, Kind::Buffer, Options::new())?.zeroed::<u32>(4, &other)?;
    let values = pool.upload(&[1u32, 2, 3, 4], &queue)?;
    let (good, bad) = ([Arg::buffer(&values), Arg::local(16)], [Arg::buffer(&foreign); 2]);
    // SAFETY: the handles are live, and the launches that are not refused match the kernel.
    unsafe {
        let queue = Queue::from_raw(queue.raw())?;
        let mut kernel = bench.kernel("reverse").map(|kernel| Kernel::from_raw(kernel.raw()))??;
        assert!(matches!(kernel.set_args(&good[..1]), Err(Error::ArgumentCount { .. })));
        assert!(matches!(kernel.set_args(&bad), Err(Error::ForeignArgument(0))));
        assert!(matches!(kernel.launch(&queue, &[], None, &good), Err(Error::BadGrid)));
        kernel.launch(&queue, &[0], None, &good)?.wait()?;
        assert!(!kernel.launch(&queue, &[4], Some(&[4]), &good)?.duration()?.is_zero());
        pool.alloc::<u8>(1, &queue)?;
    }
    assert_eq!(values.to_vec()?, [4, 3, 2, 1]);
    assert!(matches!(bench.kernel("absent").unwrap_err().downcast()?, Error::NoKernel(_)));
    let error = Program::build(queue.context(), "kernel void k() { oops; }", "").unwrap_err();
    ensure!(error.to_string().contains("oops"), "{error}");
    Ok(())
}

fn the_first_supported_back_end_is_chosen(bench: &Bench) -> Result<()> {
    let (choice, queue) = (bench.device.choose()?, bench.queue(QueueOptions::new())?);
    assert_eq!(kind_of(&memsys::opencl::pool(&queue, Options::new())?), choice.kind);
    assert_eq!(choice.kind, Kind::ALL[choice.passed_over.len()]);
    for (index, &kind) in Kind::ALL.iter().enumerate() {
        let (Err(reason), made) =
            (bench.device.supports(kind), pool_with(&queue, kind, Options::new()))
        else {
            assert!(choice.passed_over.iter().all(|&(passed, _)| passed != kind));
            continue;
        };
        let built = [cfg!(feature = "usm"), cfg!(feature = "svm"), cfg!(feature = "bda"), true];
        match built[index] {
            true => assert!(matches!(reason, Reason::DeviceLacks(_)), "{reason}"),
            false => assert_eq!(reason, Reason::NotCompiledIn),
        }
        assert!(made.unwrap_err().to_string().ends_with(&reason.to_string()));
    }
    Ok(())
}

fn a_device_queue_beyond_the_limits_is_refused(bench: &Bench) -> Result<()> {
    let (size, limit) = match bench.device.max_device_queue_size() {
        Some(most) => (most + 1, "CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE"),
        None => (1024, "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES"),
    };
    for size in [0, size] {
        let options = DeviceQueueOptions::new().size(size);
        let error = DeviceQueue::new(&bench.parts().0, options).unwrap_err();
        ensure!(error.to_string().contains(limit), "{error}");
    }
    Ok(())
}

/// Intel's CPU runtime can hang when an out-of-order queue is released just after its last command.
fn queues_can_be_short_lived(bench: &Bench) -> Result<()> {
    for round in 0..3000 {
        let queue =
            bench.queue(QueueOptions::new().out_of_order(true).profiling(round % 3 == 0))?;
        let pool = memsys::opencl::pool(&queue, Options::new().max_size(4096))?;
        let buffer = pool.alloc(4, &queue)?;
        buffer.fill(round)?;
        suite::holds(&buffer, round)?;
        assert_eq!(properties(&queue)? & CL_QUEUE_PROFILING_ENABLE != 0, round % 3 == 0);
    }
    Ok(())
}

fn properties(queue: &Queue) -> Result<u64> {
    let bits = get_command_queue_info(queue.raw(), CL_QUEUE_PROPERTIES);
    Ok(bits.map_err(cl3::error_codes::ClError)?.to_ulong())
}

/// A runtime may put off finding memory for a buffer object until its first use. A pool must not.
fn a_full_device_is_an_error_when_allocating(bench: &Bench) -> Result<()> {
    let queue = bench.queue(QueueOptions::new())?;
    let pool = pool_with(&queue, Kind::Buffer, Options::new())?;
    let (share, mut held) = (bench.device.total_memory()? as usize / 16 / 4, Vec::new());
    let error = loop {
        match pool.alloc::<u32>(share, &queue) {
            Ok(buffer) => held.push(buffer),
            Err(error) => break error,
        }
    };
    ensure!(matches!(error, memsys::pool::Error::OutOfMemory { .. }), "{error}");
    assert!(!held.is_empty());
    for buffer in &held {
        buffer.view(..2)?.fill(3)?;
        assert_eq!(buffer.view(..2)?.to_vec()?, [3, 3]);
    }
    Ok(())
}

fn a_parent_enqueues_a_child(rig: &ClRig) -> Result<()> {
    let context = Context::new(&rig.bench.device)?;
    let queue = Queue::new(&context, QueueOptions::new())?;
    let pool = pool_with(&queue, rig.kind, Options::new())?;
    let by_default = include_str!("../../examples/child_kernel.cl");
    let by_argument = by_default.replace("get_default_queue()", "queue");
    let by_argument = by_argument.replace("*status)", "*status, queue_t queue)");
    let run = |source: &str, extra: &[Arg<'_>]| -> Result<_> {
        let (values, status) = (pool.upload(&[2u32, 3], &queue)?, pool.upload(&[1], &queue)?);
        let args = [Arg::buffer(&values), Arg::value(&2u32), Arg::buffer(&status)];
        let mut parent = Program::build(&context, source, "-cl-std=CL2.0")?.kernel("parent")?;
        // SAFETY: the arguments match, and the child stays within the count.
        unsafe { parent.launch(&queue, &[1], None, &[&args, extra].concat()) }?;
        Ok((status.to_vec()?[0] == 0i32, values.to_vec()?))
    };
    assert_eq!(run(by_default, &[])?, (false, vec![2, 3]));
    let options = DeviceQueueOptions::new().profiling(true).size(16 << 10);
    let children = DeviceQueue::new(&context, options)?;
    assert_eq!(run(&by_argument, &[Arg::queue(&children)])?, (true, vec![4, 9]));
    // SAFETY: it is a live queue.
    assert!(matches!(unsafe { Queue::from_raw(children.raw()) }, Err(Error::NotAHostQueue)));
    drop(children);
    let _children = DeviceQueue::new(&context, options.default_queue(true))?;
    assert_eq!(run(by_default, &[])?, (true, vec![4, 9]));
    Ok(())
}

/// What a child process with these variables says of the first device's back end.
fn chosen_with(variables: &[(&str, &str)]) -> Result<String> {
    let mut command = Command::new(std::env::current_exe()?);
    let output = command.env(SCENE, "choose").envs(variables.iter().copied()).output()?;
    Ok(String::from_utf8([output.stdout, output.stderr].concat())?)
}

fn the_environment_forces_a_back_end() -> Result<()> {
    const SETTING: &str = "MEMSYS_OPENCL_BACKEND";
    for &kind in Kind::ALL {
        let said = chosen_with(&[(SETTING, &format!(" {}\r\n", kind.to_string().to_uppercase()))])?;
        let expected = match Device::all()?[0].supports(kind) {
            Ok(()) => format!("chose {kind}"),
            Err(_) => format!("the {kind} back end does not work"),
        };
        ensure!(said.contains(&expected), "{said}");
    }
    ensure!(chosen_with(&[(SETTING, "cuda")])?.contains("write usm, svm, bda or buffer"));
    Ok(())
}

fn a_missing_platform_is_a_clear_message() -> Result<()> {
    let empty = tempfile::tempdir()?;
    let folder = empty.path().to_string_lossy();
    let said = chosen_with(&[("OCL_ICD_VENDORS", &folder), ("OCL_ICD_FILENAMES", "")])?;
    ensure!(said.contains("no OpenCL platform has a device"), "{said}");
    Ok(())
}

fn tests_of(need: &Need, device: Device) -> Vec<Trial> {
    let platform = device.platform_name().split([' ', '(']).next().unwrap_or_default().to_owned();
    let bench = Arc::new(Bench { device, built: OnceLock::new() });
    let mut tests = Vec::new();
    macro_rules! add {
        ($prefix:expr, $subject:expr; $($case:ident),*) => {$({
            let (name, subject) = (format!("{}::{}", $prefix, stringify!($case)), $subject.clone());
            tests.push(need.test(name, move || $case(&subject())));
        })*};
    }
    let shared = bench.clone();
    let shared = move || shared.clone();
    add!(platform, shared; launches_are_checked, the_first_supported_back_end_is_chosen);
    add!(platform, shared; a_device_queue_beyond_the_limits_is_refused, queues_can_be_short_lived);
    add!(platform, shared; a_full_device_is_an_error_when_allocating);
    for &kind in Kind::ALL.iter().filter(|&&kind| bench.device.supports(kind).is_ok()) {
        for (order, out_of_order) in [("in_order", false), ("out_of_order", true)] {
            let (name, shared) = (format!("{platform}::{kind}::{order}"), shared.clone());
            let rig =
                move || ClRig { bench: shared(), kind, out_of_order, launches: Mutex::default() };
            add!(name, rig; stored_pointers, odd_offsets_work_or_are_refused);
            if !out_of_order && bench.device.max_device_queue_size().is_some() {
                add!(name, rig; a_parent_enqueues_a_child);
            }
            tests.extend(suite::cases(need, &name, move || Ok(rig())));
        }
    }
    tests
}

fn main() -> Result<ExitCode> {
    if std::env::var_os(SCENE).is_some() {
        println!("chose {}", Device::all()?[0].choose()?);
        return Ok(ExitCode::SUCCESS);
    }
    let devices = Device::all();
    let need = Need::new("opencl", devices.as_ref().map(drop).map_err(Error::to_string));
    let mut tests = memsys_testkit::tests![
        need;
        the_environment_forces_a_back_end,
        a_missing_platform_is_a_clear_message,
    ];
    match devices {
        Ok(devices) => tests.extend(devices.into_iter().flat_map(|it| tests_of(&need, it))),
        Err(error) => tests.push(need.test("conformance", || Err(error.into()))),
    }
    Ok(memsys_testkit::run(tests))
}
