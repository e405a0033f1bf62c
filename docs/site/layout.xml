<doxygenlayout version="1.0">
  <!-- Each page gives its description first, then a summary, then the members. -->
  <navindex>
    <tab type="mainpage" visible="yes" title=""/>
  </navindex>
  <namespace>
    <detaileddescription title="Description"/>
    <!-- Only names that are in no topic land here, and build.py refuses those. -->
    <memberdef>
      <functions title=""/>
      <variables title=""/>
      <typedefs title=""/>
      <enums title=""/>
    </memberdef>
  </namespace>
  <class>
    <detaileddescription title="Description"/>
    <inheritancegraph visible="yes"/>
    <memberdecl>
      <nestedclasses visible="yes" title="Classes"/>
    </memberdecl>
    <memberdef>
      <constructors title="Constructors"/>
      <functions title="Functions"/>
      <related title="Friends"/>
      <variables title="Data"/>
      <typedefs title="Types"/>
      <enums title="Enumerations"/>
    </memberdef>
  </class>
  <group>
    <detaileddescription title="Description"/>
    <memberdecl>
      <classes visible="yes" title="Classes"/>
    </memberdecl>
    <memberdef>
      <functions title="Functions"/>
      <variables title="Objects"/>
      <typedefs title="Types"/>
      <enums title="Enumerations"/>
      <defines title="Macros"/>
    </memberdef>
  </group>
</doxygenlayout>
