//! A pseudoconsole whose processes live in a job object, which the system ends when the app dies.

use std::io::{self, Read, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use portable_pty::{CommandBuilder, MasterPty, SlavePty};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};

use super::{Activity, Echo, Event, Exit, READ_BYTES, Reading, STRAGGLER_WAIT};
use crate::launch::Launch;

#[derive(Clone)]
pub struct Device {
    /// Taken by the tree, since output ends only when the console is closed.
    master: Arc<Mutex<Option<Box<dyn MasterPty + Send>>>>,
    writer: Arc<Mutex<Box<dyn Write + Send>>>,
}

impl Device {
    pub fn new(master: Box<dyn MasterPty + Send>) -> io::Result<Self> {
        let writer = master.take_writer().map_err(io::Error::other)?;
        Ok(Self { master: Arc::new(Mutex::new(Some(master))), writer: Arc::new(Mutex::new(writer)) })
    }

    /// A pseudoconsole does not tell its modes.
    pub fn echo(&self) -> Echo {
        Echo::UpToProgram
    }
}

impl Write for Device {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.lock().flush()
    }
}

pub struct Tree {
    job: Arc<JobObject>,
}

impl Tree {
    pub fn spawn(
        launch: &Launch,
        device: Device,
        slave: Box<dyn SlavePty + Send>,
        on_event: impl FnMut(Event) + Send + 'static,
    ) -> io::Result<Self> {
        let master = device.master.lock().take().ok_or_else(|| io::Error::other("the terminal is in use"))?;
        let mut output = master.try_clone_reader().map_err(io::Error::other)?;
        let job = Arc::new(JobObject::new()?);
        let mut child = slave.spawn_command(command(launch)).map_err(io::Error::other)?;
        if let Err(error) = job.add(child.as_raw_handle().unwrap_or(null_mut())) {
            let _ = child.kill();
            return Err(error);
        }
        drop(slave);

        let on_event = Arc::new(Mutex::new(on_event));
        let on_output = on_event.clone();
        let reader = std::thread::spawn(move || {
            let mut buffer = vec![0; READ_BYTES];
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                on_output.lock()(Event::Output(&buffer[..count]));
            }
        });
        let tree = Self { job: job.clone() };
        std::thread::spawn(move || {
            let exit = Exit::Code(child.wait().map_or(1, |status| status.exit_code() as i32));
            let mut stragglers_until = Some(Instant::now() + STRAGGLER_WAIT);
            while job.accounts().ActiveProcesses > 0 {
                if stragglers_until.take_if(|until| Instant::now() >= *until).is_some() {
                    on_event.lock()(Event::LeftRunning(exit));
                }
                std::thread::sleep(Duration::from_millis(if stragglers_until.is_some() { 2 } else { 250 }));
            }
            drop(master);
            let _ = reader.join();
            on_event.lock()(Event::Closed(exit));
        });
        Ok(tree)
    }

    pub fn end(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.0.as_raw_handle(), 1) };
    }

    pub fn activity(&self) -> Activity {
        let accounts = self.job.accounts();
        let processor_time =
            Duration::from_nanos((accounts.TotalUserTime + accounts.TotalKernelTime) as u64 * 100);
        Activity { processor_time, reading: Reading::Unknown, ..Activity::default() }
    }
}

fn command(launch: &Launch) -> CommandBuilder {
    let mut command = CommandBuilder::new(&launch.program);
    command.args(&launch.arguments);
    command.cwd(&launch.folder);
    command.env_clear();
    for (name, value) in &launch.environment {
        command.env(name, value);
    }
    command
}

struct JobObject(OwnedHandle);

impl JobObject {
    fn new() -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        // SAFETY: the new handle has no other owner, and `limits` is as long as stated.
        unsafe {
            let handle = CreateJobObjectW(null(), null());
            succeeded(!handle.is_null())?;
            let job = Self(OwnedHandle::from_raw_handle(handle));
            let (data, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
            succeeded(SetInformationJobObject(handle, JobObjectExtendedLimitInformation, data, size) != 0)?;
            Ok(job)
        }
    }

    fn add(&self, process: RawHandle) -> io::Result<()> {
        // SAFETY: a handle that is not open makes the call fail.
        succeeded(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process) } != 0)
    }

    fn accounts(&self) -> JOBOBJECT_BASIC_ACCOUNTING_INFORMATION {
        let mut accounts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (job, size) = (self.0.as_raw_handle(), size_of_val(&accounts) as u32);
        let data = (&raw mut accounts).cast();
        // SAFETY: `accounts` is as long as stated. After a failure it stays zero.
        unsafe {
            QueryInformationJobObject(job, JobObjectBasicAccountingInformation, data, size, null_mut())
        };
        accounts
    }
}

fn succeeded(succeeded: bool) -> io::Result<()> {
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}
