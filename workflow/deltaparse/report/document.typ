// The look of a document. document.py appends its content.
#set document(date: none)
#set page(paper: "a4", margin: (x: 2cm, y: 2cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10pt, hyphenate: false)
#set par(justify: true, leading: 0.55em)
#set heading(numbering: "1")
#show heading: set block(above: 1.4em, below: 0.8em)
#set table(inset: (x: 4pt, y: 2.2pt))
#show table: set text(size: 8.5pt)
#show table: set par(justify: false, leading: 0.4em)
#show table: set align(center)
#set table.cell(breakable: false)
#show table: it => {
  show regex(`[-+.\d]+ (\[[-+.\d]+, [-+.\d]+\];?|±[.\d]+)`.text): box
  it
}

#let opening(title, subtitle) = {
  set document(title: title)
  align(center)[#text(size: 17pt, strong(title)) \ #subtitle]
}

// Where a table or a figure came from.
#let origin(parts) = {
  set par(justify: false)
  set text(font: "DejaVu Sans Mono", size: 6pt, fill: luma(90))
  block(parts.map(box).join(h(2em, weak: true)))
}

#let findings(sentences, source) = {
  enum(spacing: 0.75em, ..sentences)
  origin(source)
}

#let exhibit(body, source, breakable: false) = block(breakable: breakable, above: 1.6em, width: 100%, {
  set text(size: 9pt)
  set block(spacing: 0.8em)
  set par(spacing: 0.8em)
  body
  origin(source)
})

#let picture(path, title, caption) = {
  align(center, image(path))
  par[#strong(title) #caption]
}

#let beside(..exhibits) = block(above: 1.6em, grid(columns: (1fr, 1fr), gutter: 1.5em, ..exhibits))
