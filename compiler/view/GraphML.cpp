#include "compiler/view/Picture.h"

using namespace mlir;

namespace ingot {

static void writeData(raw_ostream &os, StringRef key, StringRef value) {
  if (!value.empty())
    os << "<data key=\"" << key << "\">" << escapeXml(value) << "</data>";
}

static void writeType(raw_ostream &os, const PartialType &type) {
  writeData(os, "dtype", type.elementName());
  writeData(os, "shape", type.shape ? toString(*type.shape) : "");
}

/// A group is a node that holds a graph.
static void writeMembers(raw_ostream &os, const Picture &picture, const Picture::Group &group,
                         unsigned indent, int &groupCount) {
  for (size_t index : group.boxes) {
    const Picture::Box &box = picture.boxes[index];
    os.indent(indent) << "<node id=\"n" << index << "\">";
    writeData(os, "name", box.name);
    writeData(os, "op", box.op);
    writeType(os, box.type);
    writeData(os, "value", box.value);
    os << "</node>\n";
  }
  for (const Picture::Group &inner : group.groups) {
    int id = groupCount++;
    // The attribute is how yEd and NetworkX tell a group.
    os.indent(indent) << "<node id=\"g" << id << R"(" yfiles.foldertype="group">)";
    writeData(os, "name", inner.title);
    os << "<graph id=\"g" << id << ":\" edgedefault=\"directed\">\n";
    writeMembers(os, picture, inner, indent + 2, groupCount);
    os.indent(indent) << "</graph></node>\n";
  }
}

void writeGraphML(raw_ostream &os, const Picture &picture) {
  os << R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="name" for="node" attr.name="name" attr.type="string"/>
  <key id="op" for="node" attr.name="op" attr.type="string"/>
  <key id="value" for="node" attr.name="value" attr.type="string"/>
  <key id="dtype" for="all" attr.name="dtype" attr.type="string"/>
  <key id="shape" for="all" attr.name="shape" attr.type="string"/>
  <key id="control" for="edge" attr.name="control" attr.type="boolean"/>
  <graph id="model" edgedefault="directed">
)";
  int groupCount = 0;
  writeMembers(os, picture, picture.root, /*indent=*/4, groupCount);
  for (const Picture::Arrow &arrow : picture.arrows) {
    os << "    <edge source=\"n" << arrow.from << "\" target=\"n" << arrow.to << "\">";
    writeType(os, arrow.type);
    writeData(os, "control", arrow.isControl ? "true" : "");
    os << "</edge>\n";
  }
  os << "  </graph>\n</graphml>\n";
}

} // namespace ingot
