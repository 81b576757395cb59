//! lambda_runtime leaves Nagle's algorithm on and offers no way to turn it off. Each small event
//! of a stream would then wait up to 40 ms for the acknowledgement of the one before.

use std::mem::ManuallyDrop;
use std::net::{SocketAddr, TcpStream};
use std::os::fd::{FromRawFd, RawFd};

/// Sets `TCP_NODELAY` on this process's connections to `peer`.
pub(crate) fn send_at_once(peer: SocketAddr) {
    let open_files = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    for number in open_files.filter_map(|file| file.file_name().to_str()?.parse::<RawFd>().ok()) {
        // SAFETY: it is never closed, read or written here. On a descriptor that is no socket, or
        // that another thread has closed, `peer_addr` only fails.
        #[allow(unsafe_code, reason = "the runtime's client keeps its sockets to itself")]
        let socket = ManuallyDrop::new(unsafe { TcpStream::from_raw_fd(number) });
        if socket.peer_addr().is_ok_and(|address| address == peer) {
            let _ = socket.set_nodelay(true);
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn only_connections_to_that_peer_change() {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let peers = listeners.each_ref().map(|listener| listener.local_addr().unwrap());
        let sockets = peers.map(|peer| TcpStream::connect(peer).unwrap());
        send_at_once(peers[0]);
        assert_eq!(sockets.map(|socket| socket.nodelay().unwrap()), [true, false]);
    }
}
