//! Images and files that the person pastes or drops into a message.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use belay_output::Secrets;
use belay_protocol::Attachment;
use belay_protocol::message::Content;
use belay_store::Attached;

use crate::{Result, invalid};

const MOST_BYTES: usize = 20_000_000;
const MOST_TEXT_BYTES: usize = 200_000;

pub(crate) fn read(Attachment { name, base64 }: Attachment, secrets: &Secrets) -> Result<Attached> {
    if base64.len() / 4 * 3 > MOST_BYTES {
        return Err(invalid(format!("{name} is over 20 MB. Put it in the project and name its path.")));
    }
    let bytes =
        STANDARD.decode(base64).map_err(|error| invalid(format!("{name} did not arrive whole: {error}.")))?;
    let content = match belay_tools::picture::from_bytes(&bytes, &name) {
        Some(image) => Content::Image(image.map_err(invalid)?),
        None if belay_text::is_binary(&bytes) || bytes.len() > MOST_TEXT_BYTES => {
            let cure = "Put it in the project and name its path.";
            return Err(invalid(format!("{name} is neither an image nor text of at most 200 KB. {cure}")));
        }
        None => Content::Text {
            text: format!("Attached file {name}:\n{}", secrets.mask(&belay_text::decode(&bytes))),
        },
    };
    Ok(Attached { name, content })
}
