"""Zips a folder as a VS Code extension: vsix.py EXTENSION_FOLDER DIST_DIR.

Prints the file's name. The same folder always gives the same bytes.
"""

import json
import mimetypes
import sys
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

UNUSED_SUFFIXES = (".ts", ".map", ".cmd", "package-lock.json")


def manifest(package: dict[str, str], engine: str) -> str:
    identity = " ".join(
        f"{attribute}={quoteattr(package[key])}"
        for attribute, key in (("Id", "name"), ("Version", "version"), ("Publisher", "publisher"))
    )
    return f"""<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" {identity}/>
    <DisplayName>{escape(package["displayName"])}</DisplayName>
    <Description>{escape(package["description"])}</Description>
    <Properties>
      <Property Id="Microsoft.VisualStudio.Code.Engine" Value={quoteattr(engine)}/>
    </Properties>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json"
           Addressable="true"/>
  </Assets>
</PackageManifest>
"""


def content_types(names: list[str]) -> str:
    known = mimetypes.MimeTypes().types_map[True]
    entries = "".join(
        f'<Default Extension="{suffix}" ContentType="{known.get(suffix, "text/plain")}"/>'
        for suffix in sorted({Path(name).suffix for name in names} - {""})
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/content-types"
    return f'<?xml version="1.0" encoding="utf-8"?>\n<Types xmlns="{namespace}">{entries}</Types>\n'


def pack(folder: Path, dist: Path) -> Path:
    package = json.loads((folder / "package.json").read_text())
    files = {"extension.vsixmanifest": manifest(package, package["engines"]["vscode"]).encode()}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.is_symlink() and not path.name.endswith(UNUSED_SUFFIXES):
            files[f"extension/{path.relative_to(folder).as_posix()}"] = path.read_bytes()
    files["[Content_Types].xml"] = content_types(list(files)).encode()

    dist.mkdir(parents=True, exist_ok=True)
    target = dist / f"{package['name']}-{package['version']}.vsix"
    partial = target.with_suffix(".partial")
    with zipfile.ZipFile(partial, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return partial.replace(target)


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]), Path(sys.argv[2])))
