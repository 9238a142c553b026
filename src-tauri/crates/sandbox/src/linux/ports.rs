//! Carries TCP connections on granted loopback ports between the machine and the private network.
//!
//! If something on the machine has the port when a command starts, commands reach it. Otherwise Belay
//! takes the port, and the machine reaches whatever a command serves there. With no command running,
//! Belay holds no port.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::sync::{Arc, Weak};
use std::thread;

use parking_lot::Mutex;
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};
use rustix::thread::ThreadNameSpaceType;

use super::keeper::Keeper;

const LOOPBACKS: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];
const BACKLOG: i32 = 128;

type Open = Mutex<BTreeMap<u16, Bridge>>;

/// Keeps the bridges open. Running commands share one.
pub struct Lease {
    _open: Arc<Open>,
}

#[derive(Default)]
pub struct Bridges(Mutex<Weak<Open>>);

impl Bridges {
    pub fn open(&self, ports: &[u16], keeper: &Arc<Keeper>) -> io::Result<Lease> {
        let mut current = self.0.lock();
        let shared = current.upgrade().unwrap_or_default();
        *current = Arc::downgrade(&shared);
        let inside = Side::Sandbox(Arc::downgrade(keeper));
        let mut open = shared.lock();
        open.retain(|port, bridge| ports.contains(port) && bridge.keeper == keeper.pid);
        for &port in ports.iter().filter(|port| **port != 0) {
            if open.get(&port).is_some_and(|bridge| bridge.leads_in) {
                continue;
            }
            if let Some(listeners) = Side::Machine.listen(port)? {
                open.insert(port, Bridge::new(listeners, inside.clone(), keeper)?);
            } else if let Some(listeners) = inside.listen(port)? {
                open.insert(port, Bridge::new(listeners, Side::Machine, keeper)?);
            }
        }
        drop(open);
        Ok(Lease { _open: shared })
    }
}

#[derive(Clone)]
enum Side {
    Machine,
    Sandbox(Weak<Keeper>),
}

impl Side {
    /// A socket belongs to the network in which it was made, whoever uses it afterwards.
    fn socket(&self, address: IpAddr) -> io::Result<OwnedFd> {
        let family = if address.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
        let make = || net::socket_with(family, SocketType::STREAM, SocketFlags::CLOEXEC, None);
        match self {
            Side::Machine => Ok(make()?),
            Side::Sandbox(keeper) => {
                keeper.upgrade().ok_or(ErrorKind::NotConnected)?.inside(ThreadNameSpaceType::NETWORK, make)
            }
        }
    }

    /// `None` when the port is someone else's.
    fn listen(&self, port: u16) -> io::Result<Option<Vec<TcpListener>>> {
        let mut listeners = Vec::new();
        for address in LOOPBACKS {
            let listener = self.socket(address).and_then(|socket| {
                net::sockopt::set_socket_reuseaddr(&socket, true)?;
                net::bind(&socket, &SocketAddr::new(address, port))?;
                net::listen(&socket, BACKLOG)?;
                Ok(TcpListener::from(socket))
            });
            match listener {
                Ok(listener) => listeners.push(listener),
                Err(error) if matches!(error.kind(), ErrorKind::AddrInUse | ErrorKind::PermissionDenied) => {
                    return Ok(None);
                }
                // IPv6 may be switched off.
                Err(_) if address.is_ipv6() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Some(listeners))
    }

    fn connect(&self, port: u16) -> Option<TcpStream> {
        LOOPBACKS.into_iter().find_map(|address| {
            let socket = self.socket(address).ok()?;
            net::connect(&socket, &SocketAddr::new(address, port)).ok()?;
            Some(socket.into())
        })
    }
}

struct Bridge {
    listeners: Vec<TcpListener>,
    leads_in: bool,
    keeper: rustix::process::Pid,
}

impl Bridge {
    fn new(listeners: Vec<TcpListener>, to: Side, keeper: &Keeper) -> io::Result<Self> {
        let bridge = Self { listeners, leads_in: matches!(to, Side::Sandbox(_)), keeper: keeper.pid };
        for listener in &bridge.listeners {
            let (listener, port, to) = (listener.try_clone()?, listener.local_addr()?.port(), to.clone());
            thread::Builder::new().spawn(move || {
                while let Ok((client, _)) = listener.accept() {
                    let to = to.clone();
                    // With no thread to spare, the connection is dropped.
                    let _ = thread::Builder::new()
                        .spawn(move || to.connect(port).map(|server| join(&client, &server)));
                }
            })?;
        }
        Ok(bridge)
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        for listener in &self.listeners {
            // Frees the port and ends the thread that waits in `accept`.
            let _ = net::shutdown(listener, net::Shutdown::Both);
        }
    }
}

fn join(client: &TcpStream, server: &TcpStream) {
    let carry = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = to.set_nodelay(true);
        let how = if io::copy(&mut from, &mut to).is_ok() { Shutdown::Write } else { Shutdown::Both };
        let _ = to.shutdown(how);
    };
    thread::scope(|scope| {
        if thread::Builder::new().spawn_scoped(scope, || carry(client, server)).is_ok() {
            carry(server, client);
        }
    });
}
