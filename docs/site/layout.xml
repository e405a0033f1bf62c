<doxygenlayout version="1.0">
  <!-- Doxygen warns of an undocumented name only while it writes a summary, so the summaries are
       here, titled "Unshown", and polish.py removes them. -->
  <navindex>
    <tab type="mainpage" visible="yes" title=""/>
  </navindex>
  <namespace>
    <detaileddescription title="Description"/>
    <memberdecl>
      <functions title="Unshown"/>
      <variables title="Unshown"/>
      <typedefs title="Unshown"/>
      <enums title="Unshown"/>
    </memberdecl>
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
      <publictypes title="Unshown"/>
      <publicmethods title="Unshown"/>
      <publicstaticmethods title="Unshown"/>
      <publicattributes title="Unshown"/>
      <publicstaticattributes title="Unshown"/>
      <friends title="Unshown"/>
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
