//! Refuses the system calls that reach past namespaces: the kernel's keyrings, sockets to a virtual
//! machine's host, and io_uring, which can open such sockets unseen.

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO,
};

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xC000_00B7;

/// From here on, numbers belong to the x32 calling convention.
const FOREIGN_CALLS: u32 = 0x4000_0000;

// Offsets in `seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const FIRST_ARGUMENT: u32 = 16;

fn instruction(code: u32, skip_if_true: u8, skip_if_false: u8, operand: u32) -> Vec<u8> {
    [&(code as u16).to_ne_bytes()[..], &[skip_if_true, skip_if_false], &operand.to_ne_bytes()].concat()
}

/// A classic BPF program, as `bwrap --seccomp` reads it.
pub fn filter() -> Vec<u8> {
    let load = |offset| instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0, offset);
    let refuse = || instruction(BPF_RET, 0, 0, SECCOMP_RET_ERRNO | libc::ENOSYS as u32);
    let refuse_if = |test, value| [instruction(BPF_JMP | test, 0, 1, value), refuse()].concat();
    [
        load(ARCH),
        instruction(BPF_JMP | BPF_JEQ, 1, 0, ARCHITECTURE),
        refuse(),
        load(NUMBER),
        refuse_if(BPF_JGE, FOREIGN_CALLS),
        refuse_if(BPF_JEQ, libc::SYS_keyctl as u32),
        refuse_if(BPF_JEQ, libc::SYS_add_key as u32),
        refuse_if(BPF_JEQ, libc::SYS_request_key as u32),
        refuse_if(BPF_JEQ, libc::SYS_io_uring_setup as u32),
        instruction(BPF_JMP | BPF_JEQ, 0, 3, libc::SYS_socket as u32),
        load(FIRST_ARGUMENT),
        refuse_if(BPF_JEQ, libc::AF_VSOCK as u32),
        instruction(BPF_RET, 0, 0, SECCOMP_RET_ALLOW),
    ]
    .concat()
}
