//! Serving the site to this machine alone.

use std::fs::File;
use std::path::{Component, Path};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, Server};

/// With these a page is cross-origin isolated, and has threads.
const HEADERS: [&str; 3] = [
    "Cross-Origin-Opener-Policy: same-origin",
    "Cross-Origin-Embedder-Policy: require-corp",
    "Cache-Control: no-cache",
];

/// It never returns, unless the port is taken.
pub fn serve(site: &Path, port: u16) -> Result<()> {
    let server = Server::http(("127.0.0.1", port))
        .map_err(|error| anyhow!("port {port}: {error}; choose another with --port"))?;
    println!("http://{}/", server.server_addr());
    for request in server.incoming_requests() {
        // A browser that has gone away is no reason to stop.
        let _ = match open(site, request.url()) {
            Some((file, kind)) => {
                let (mut response, kind) =
                    (Response::from_file(file), format!("Content-Type: {kind}"));
                for header in HEADERS.into_iter().chain([kind.as_str()]) {
                    response.add_header(header.parse::<Header>().expect("the header is valid"));
                }
                request.respond(response.with_chunked_threshold(usize::MAX))
            }
            None => request.respond(Response::empty(404)),
        };
    }
    Ok(())
}

/// A file inside the site, and its media type.
fn open(site: &Path, url: &str) -> Option<(File, &'static str)> {
    let name = percent_encoding::percent_decode_str(url.split('?').next()?.strip_prefix('/')?);
    let name = name.decode_utf8().ok()?;
    let name = Path::new(if name.is_empty() { "index.html" } else { &name });
    let is_inside = name
        .components()
        .all(|step| matches!(step, Component::Normal(_)));
    let kind = match name.extension().and_then(|ending| ending.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    let path = Some(site.join(name)).filter(|path| is_inside && path.is_file())?;
    Some((File::open(path).ok()?, kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_site_is_served() {
        let folder = tempfile::tempdir().unwrap();
        let site = folder.path().join("site");
        std::fs::create_dir(&site).unwrap();
        for name in ["secret", "site/index.html", "site/a b.wasm"] {
            std::fs::write(folder.path().join(name), "x").unwrap();
        }
        let kind = |url: &str| open(&site, url).map(|found| found.1);
        assert_eq!(kind("/?at=1,2,3"), Some("text/html; charset=utf-8"));
        assert_eq!(kind("/a%20b.wasm"), Some("application/wasm"));
        let absolute = format!("/{}/secret", folder.path().display());
        for url in ["/../secret", "/%2e%2e/secret", "/missing", &absolute] {
            assert_eq!(kind(url), None, "{url}");
        }
    }
}
