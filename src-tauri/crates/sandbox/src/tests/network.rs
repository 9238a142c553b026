use std::net::{TcpListener, TcpStream};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use rustix::net;

use super::*;

const NOT_GRANTED: &str = "ports that the user has granted";
const LISTEN_ON_SOCKET: &str = "perl -MIO::Socket::UNIX -e '$| = 1;
    $s = IO::Socket::UNIX->new(Local => shift, Listen => 5) or die; print qq(ready\\n); <STDIN>'";

/// Prints its port, then greets each visitor.
fn server(port: u16) -> String {
    format!(
        r#"perl -MIO::Socket::INET -e '$| = 1;
           $s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:{port}", Listen => 5) or die $!;
           print $s->sockport, "\n"; while ($c = $s->accept) {{ print $c "inside\n"; close $c }}'"#
    )
}

fn visit(port: impl std::fmt::Display) -> String {
    format!("head -1 < /dev/tcp/127.0.0.1/{port}")
}

fn visit_socket(name: &str) -> String {
    format!(
        r#"perl -MIO::Socket::UNIX -e '$n = shift; $n =~ s/^@/\0/; IO::Socket::UNIX->new($n) or die $!' {name}"#
    )
}

fn persons_service() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        listener.incoming().for_each(|visitor| writeln!(visitor.unwrap(), "outside").unwrap())
    });
    port
}

#[test]
fn only_granted_ports_of_the_machine_are_reachable() {
    let mut world = World::new();
    let (granted, other) = (persons_service(), persons_service());
    world.check_refused(NOT_GRANTED, &[&visit(granted)]);
    world.grants.ports = vec![granted];
    assert_eq!(world.works(&visit(granted)), "outside\n");
    world.check_refused(NOT_GRANTED, &[&visit(other)]);
    assert_eq!(world.works("tail -n +2 /proc/net/route"), "");

    let mut running = world.start("echo ready; read");
    running.line();
    world.grants.ports.clear();
    world.check_refused(NOT_GRANTED, &[&visit(granted)]);
    running.answer("");
    running.finish();
}

#[test]
fn a_server_is_reachable_from_the_next_call_and_not_from_another_project() {
    let world = World::new();
    let mut running = world.start(&server(0));
    let port = running.line();
    assert_eq!(world.works(&visit(&port)), "inside\n");
    World::new().check_refused(NOT_GRANTED, &[&visit(&port)]);
    running.child.kill().unwrap();
    running.finish();
}

#[test]
fn a_server_on_a_granted_port_is_reachable_from_the_machine() {
    let mut world = World::new();
    // Bound but not listening, it keeps the port from being handed out, and still lets Belay listen there.
    let reservation =
        net::socket_with(net::AddressFamily::INET, net::SocketType::STREAM, net::SocketFlags::CLOEXEC, None)
            .unwrap();
    net::sockopt::set_socket_reuseaddr(&reservation, true).unwrap();
    net::bind(&reservation, &std::net::SocketAddr::from(([127, 0, 0, 1], 0))).unwrap();
    let reservation = TcpListener::from(reservation);
    let port = reservation.local_addr().unwrap().port();
    world.grants.ports = vec![port];
    let mut running = world.start(&server(port));
    assert_eq!(running.line(), port.to_string());
    assert_eq!(world.works(&visit(port)), "inside\n");
    assert_eq!(
        std::io::read_to_string(TcpStream::connect(("127.0.0.1", port)).unwrap()).unwrap(),
        "inside\n"
    );
    running.child.kill().unwrap();
    running.finish();
    TcpListener::bind(("127.0.0.1", port)).unwrap();
}

#[test]
fn the_machines_sockets_are_out_of_reach_and_a_commands_own_are_not() {
    let world = World::new();
    world.works("true");
    let abstract_name = world.root.path().to_str().unwrap();
    let in_temp = tempfile::tempdir().unwrap();
    let paths = [world.home.join("a b.sock"), world.project.join("db.sock"), in_temp.path().join("agent")];
    let mut listeners: Vec<_> = paths.iter().map(|path| UnixListener::bind(path).unwrap()).collect();
    listeners.push(UnixListener::bind_addr(&SocketAddr::from_abstract_name(abstract_name).unwrap()).unwrap());
    world.outside("mkdir ~/control ~/service");
    listeners.push(UnixListener::bind(world.home.join("control/draft")).unwrap());
    world.outside("mv ~/control/draft ~/control/final");
    let mut relative = Command::new("/bin/sh");
    relative
        .args(["-c", &format!("{LISTEN_ON_SOCKET} relative.sock")])
        .current_dir(world.home.join("service"));
    let piped = std::process::Stdio::piped;
    let mut relative = relative.stdin(piped()).stdout(piped()).spawn().unwrap();
    relative.stdout.take().unwrap().read_exact(&mut [0; 6]).unwrap();

    let mut names: Vec<_> = paths.iter().map(|path| format!("'{}'", path.display())).collect();
    names.extend([format!("@{abstract_name}"), "~/control/final".into(), "~/service/relative.sock".into()]);
    for name in names {
        world.outside(&visit_socket(&name));
        world.check_refused("", &[&visit_socket(&name)]);
    }
    relative.wait().unwrap();
    world.check_refused("", &["ls /run/"]);

    let mut own = world.start(&format!("{LISTEN_ON_SOCKET} own.sock"));
    assert_eq!(own.line(), "ready");
    world.works(&visit_socket("own.sock"));
    own.answer("");
    own.finish();
}

#[test]
fn calls_that_reach_past_namespaces_are_refused() {
    let world = World::new();
    // With these arguments, each call would fail in another way if it were let through.
    let calls = [libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key, libc::SYS_io_uring_setup];
    let calls = calls.map(|number| format!("{number}, -1, 0, 0, 0, 0"));
    for call in calls.iter().chain([&format!("{}, {}, -1, 0", libc::SYS_socket, libc::AF_VSOCK)]) {
        assert_eq!(
            world.works(&format!("perl -e 'syscall({call}); print $! + 0'")),
            libc::ENOSYS.to_string()
        );
    }
}
