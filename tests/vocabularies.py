"""Small vocabularies in the formats that are published."""


def obo(*terms):
    """Each term is an id, a name, and further clauses."""
    stanzas = ("\n".join([f"[Term]\nid: {id_}\nname: {name}", *more]) for id_, name, *more in terms)
    return "format-version: 1.2\n\n" + "\n\n".join(stanzas) + "\n"


def mesh(*descriptors):
    """Each descriptor is an id, a name, and tree numbers."""
    records = "".join(
        f"""<DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>{id_}</DescriptorUI><DescriptorName><String>{name}</String></DescriptorName>
  <SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo>
    <DescriptorUI>D999999</DescriptorUI><DescriptorName><String>Another</String></DescriptorName>
  </DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList>
  <TreeNumberList>{"".join(f"<TreeNumber>{number}</TreeNumber>" for number in numbers)}</TreeNumberList>
  <ConceptList><Concept PreferredConceptYN="Y"><ScopeNote>About {name}.
    </ScopeNote><TermList>
    <Term IsPermutedTermYN="N"><String>{name}</String></Term>
    <Term IsPermutedTermYN="N"><String>Also {name}</String></Term>
    <Term IsPermutedTermYN="Y"><String>{name}, Also</String></Term>
  </TermList></Concept></ConceptList>
</DescriptorRecord>
"""
        for id_, name, *numbers in descriptors
    )
    return (
        '<?xml version="1.0"?>\n<!DOCTYPE DescriptorRecordSet SYSTEM "desc.dtd">\n'
        f'<DescriptorRecordSet LanguageCode = "eng">\n{records}</DescriptorRecordSet>\n'
    )
