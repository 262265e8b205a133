//! A tile server's address, and the name that can be shown for it.

use std::net::IpAddr;

use http::Uri;

use crate::tile::Tile;
use crate::{Error, scheme::is_http};

const PLACEHOLDERS: [&str; 4] = ["{z}", "{x}", "{y}", "{-y}"];
const HIDDEN: &str = "***";

/// It has no `Debug`, since it may hold a key.
pub struct Address {
    template: String,
    /// The address without its keys.
    pub name: String,
    #[cfg_attr(not(feature = "network"), expect(dead_code))]
    pub is_loopback: bool,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self, Error> {
        // Until the address is known to be sound, there is no telling which part of it is a key.
        let unsound = |cause| Error::new("the tile address", cause);
        let (scheme, rest) = (text.trim_end().split_once("://"))
            .filter(|_| is_http(text))
            .ok_or_else(|| unsound("must start with http:// or https://"))?;
        let (rest, _fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let template = format!("{}://{rest}", scheme.to_lowercase());
        let example = fill(
            &template,
            Tile {
                zoom: 0,
                x: 0,
                y: 0,
            },
        );
        if example.contains(['{', '}']) {
            return Err(unsound(
                "has a placeholder other than {z}, {x}, {y} and {-y}",
            ));
        }
        let host = host(&example).ok_or_else(|| {
            unsound("is not valid: check its host and port, and percent-encode special characters")
        })?;
        let name = without_keys(&template);
        let [z, x, y, tms_y] = PLACEHOLDERS.map(|placeholder| template.contains(placeholder));
        if !(z && x && (y || tms_y)) {
            return Err(Error::new(
                &name,
                "needs {z}, {x} and {y} where a tile's numbers go",
            ));
        }
        let is_loopback = match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => ip.to_canonical().is_loopback(),
            Err(_) => host == "localhost" || host.ends_with(".localhost"),
        };
        Ok(Self {
            template,
            name,
            is_loopback,
        })
    }

    pub fn url(&self, tile: Tile) -> String {
        fill(&self.template, tile)
    }

    pub fn may_have_key(&self) -> bool {
        self.name != self.template
    }

    /// 32 hex digits. The whole address counts, since a query value may choose the layer.
    #[cfg(feature = "network")]
    pub fn hash(&self) -> String {
        let hash = ring::digest::digest(&ring::digest::SHA256, self.template.as_bytes());
        hash.as_ref()[..16]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }
}

fn fill(template: &str, tile: Tile) -> String {
    let numbers = [tile.zoom.into(), tile.x, tile.y, tile.flipped().y];
    let pairs = PLACEHOLDERS.iter().zip(numbers);
    pairs.fold(template.into(), |url, (name, number)| {
        url.replace(name, &number.to_string())
    })
}

/// The host in lower case, if the URL is valid.
fn host(url: &str) -> Option<String> {
    let uri: Uri = url.parse().ok()?;
    let host = uri.host().filter(|host| !host.is_empty())?;
    let has_no_port = uri.authority()?.as_str().ends_with(host);
    (has_no_port || uri.port().is_some()).then(|| host.to_lowercase())
}

fn without_keys(template: &str) -> String {
    let (base, query) = template.split_once('?').unwrap_or((template, ""));
    let parts = base
        .split('/')
        .enumerate()
        .map(|(index, part)| match (index, part.rfind('@')) {
            (2, Some(at)) => format!("{HIDDEN}{}", &part[at..]),
            (0..=2, _) => part.into(),
            _ => part
                .split_inclusive(['{', '}'])
                .map(without_token)
                .collect(),
        });
    let base = parts.collect::<Vec<_>>().join("/");
    if query.is_empty() {
        return base;
    }
    let pairs = query.split('&').map(|pair| match pair.split_once('=') {
        Some((name, value)) if PLACEHOLDERS.contains(&value) => without_token(name) + "=" + value,
        // Base64 ends in `=`, so what has no value may be a key itself.
        Some((name, value)) if value.contains(|c| c != '=') => without_token(name) + "=" + HIDDEN,
        _ => HIDDEN.into(),
    });
    format!("{base}?{}", pairs.collect::<Vec<_>>().join("&"))
}

/// Hides an assignment, or long text that is not plain words. A brace at its end stays.
fn without_token(text: &str) -> String {
    let body = text.trim_end_matches(['{', '}']);
    let is_word = |word: &str| word.len() <= 11 && word.bytes().all(|c| c.is_ascii_lowercase());
    let is_token = body.len() >= 12 && !body.split(['-', '_', '.']).all(is_word);
    if is_token || body.contains('=') {
        text.replacen(body, HIDDEN, 1)
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::EARTH_ADDRESS;

    #[test]
    fn names_have_no_keys() {
        for (address, name) in [
            (EARTH_ADDRESS, EARTH_ADDRESS),
            (
                "HTTP://me:pw@h:81/{z}/{x}/{y}@2x.png#k",
                "http://***@h:81/{z}/{x}/{y}@2x.png",
            ),
            (
                "http://h/{z}/{x}/{y}?key=a/b&bare&YQ==",
                "http://h/{z}/{x}/{y}?key=***&***&***",
            ),
            (
                "http://h/t?z={z}&x={x}&y={-y}&k=1",
                "http://h/t?z={z}&x={x}&y={-y}&k=***",
            ),
            (
                "http://h/pk.a1B2c3D4e5/key=a/{z}/{x}/{y}",
                "http://h/***/***/{z}/{x}/{y}",
            ),
            (
                "http://h/{z}/{x}/{y}-abcdefghijklmnop.png",
                "http://h/{z}/{x}/{y}***",
            ),
        ] {
            assert_eq!(Address::parse(address).unwrap().name, name);
        }
    }

    #[test]
    fn bad_addresses_are_refused_without_their_keys() {
        for (address, cause) in [
            ("ftp://h/{z}/{x}/{y}?k=SECRET", "must start with"),
            ("http://h/{z}/{x}.png?k=SECRET", "needs {z}, {x} and {y}"),
            ("http://{s}.h/{z}/{x}/{y}?k={SECRET}", "placeholder"),
            ("http://me:SECRET/1@h/{z}/{x}/{y}", "not valid"),
            ("http://h:99999/{z}/{x}/{y}", "not valid"),
            ("http:///{z}/{x}/{y}", "not valid"),
            ("http://h/{z}/{x}/{y}?k=SECRET\n1", "not valid"),
        ] {
            let message = Address::parse(address).err().expect(address).to_string();
            assert!(
                message.contains(cause) && !message.contains("SECRET"),
                "{message}"
            );
        }
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let is_loopback = |host| {
            Address::parse(&format!("http://{host}/{{z}}/{{x}}/{{y}}"))
                .unwrap()
                .is_loopback
        };
        assert!(
            ["127.0.0.2:80", "me@LocalHost", "[::1]:80"]
                .into_iter()
                .all(is_loopback)
        );
        assert!(
            !["localhost.invalid", "127.0.0.1@h", "192.0.2.1"]
                .into_iter()
                .any(is_loopback)
        );
    }

    /// A change would orphan every user's cache.
    #[test]
    fn the_hash_is_stable() {
        assert_eq!(
            Address::parse(EARTH_ADDRESS).unwrap().hash(),
            "fc056a3f94371dc3dea596f49f2c0c24"
        );
    }
}
