<doxygenlayout version="1.0">
  <!-- Doxygen's other indexes repeat the reference. -->
  <navindex>
    <tab type="mainpage" visible="yes" title="Overview"/>
    <tab type="pages" visible="yes" title="Manual" intro=""/>
    <tab type="modules" visible="yes" title="Reference"
         intro="The public names of namespace gpukit, by topic and then by the header that declares them."/>
    <tab type="classlist" visible="yes" title="Classes"/>
    <tab type="examples" visible="yes" title="Sources" intro="The files that the manual links to."/>
  </navindex>
  <!-- A header's opening comment is a contract that its functions share, so it comes first. -->
  <group>
    <detaileddescription title="Description"/>
    <memberdecl>
      <nestedgroups visible="yes" title="Headers"/>
      <classes visible="yes" title=""/>
      <functions title=""/>
      <variables title=""/>
      <typedefs title=""/>
      <enums title=""/>
      <defines title=""/>
    </memberdecl>
    <memberdef>
      <functions title=""/>
      <variables title=""/>
      <typedefs title=""/>
      <enums title=""/>
      <defines title=""/>
    </memberdef>
  </group>
</doxygenlayout>
