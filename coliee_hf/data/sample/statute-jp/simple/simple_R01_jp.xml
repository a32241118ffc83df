<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="R01-1-A" label="Y">
<article>2</article>
<article>3</article>
<t2>
年少者は、原則として、保護者の連署を得ないで結んだ契約を取り消すことができるが、偽造された年齢証明書を相手方に示していたときは、取り消すことができない。
</t2>
</pair>
<pair id="R01-1-I" label="N">
<article>2</article>
<t2>
十五歳のＡは、大人の誰にも相談せずに、Ｂからパンとチーズを買った。この場合、Ａは、その買物をなかったことにすることができる。
</t2>
</pair>
<pair id="R01-1-U" label="Y">
<article>4</article>
<t2>
債権者は、九十日間消息のない者の財産について、世話人の選任を地区裁判所に申し立てることができる。
</t2>
</pair>
<pair id="R01-2-A" label="Y">
<article>7</article>
<t2>
撤回権を留保する旨の記載がある書面による申込みは、十二日以内であっても撤回することができる。
</t2>
</pair>
<pair id="R01-2-I" label="N">
<article>11</article>
<t2>
相手方の欺罔により契約を結ぶに至った当事者は、真実を知った時から三年後に、その契約を取り消すことができる。
</t2>
</pair>
<pair id="R01-2-U" label="N">
<article>13</article>
<t2>
威迫によって結ばせた契約は、威迫をしたのが契約の当事者以外の者であるときは、有効である。
</t2>
</pair>
<pair id="R01-3-A" label="Y">
<article>16</article>
<t2>
Ａは、何の権限もないのに、Ｂの名でＢの自動車をＣに売った。Ｂが一週間後にその売買を了承したときは、Ｂは、これに拘束される。
</t2>
</pair>
<pair id="R01-3-I" label="Y">
<article>18</article>
<article>19</article>
<t2>
Ａの金銭債権は五年前に支払期日が到来し、債務者Ｂは、二年前にその一部を支払った。この場合、Ａの債権は失効していない。
</t2>
</pair>
<pair id="R01-3-U" label="N">
<article>25</article>
<t2>
Ａは、路上で財布を拾ったが、誰にも知らせなかった。一年がたてば、その財布はＡのものとなる。
</t2>
</pair>
<pair id="R01-4-A" label="Y">
<article>27</article>
<t2>
蜜蜂の群れを追跡している飼い主は、他人の土地に立ち入ることができるが、生じた損害を償わなければならない。
</t2>
</pair>
<pair id="R01-4-I" label="Y">
<article>30</article>
<t2>
同一の土地の二人の買主がいずれも他方の存在を知らなかったときは、先に地籍帳に記入された者がその所有者となる。
</t2>
</pair>
<pair id="R01-4-U" label="N">
<article>32</article>
<t2>
Ａは、Ｂに前もって知らせることなく、Ａの敷地の上に伸びてきたＢのカシの大枝をのこぎりで落とすことができる。
</t2>
</pair>
<pair id="R01-5-A" label="Y">
<article>35</article>
<article>35-2</article>
<t2>
上流の土地の所有者は、教区が渇水を宣言している間であっても、家事の用に供するため小川から取水することができる。
</t2>
</pair>
<pair id="R01-5-I" label="Y">
<article>36</article>
<t2>
納屋の三人の持ち主の一人であるＡは、他の二人に相談することなく、大工を雇って今にも崩れそうな屋根を直させることができる。
</t2>
</pair>
<pair id="R01-5-U" label="N">
<article>38</article>
<t2>
Ａは、Ｂの車椅子を直した。Ａは、Ｂがその手間賃を払うまで、これを手元に置いておくことができる。
</t2>
</pair>
<pair id="R01-6-A" label="N">
<article>43</article>
<t2>
暴風雨により港が閉鎖された時に既に遅延していた債務者は、閉鎖されている間の遅延について責任を負わない。
</t2>
</pair>
<pair id="R01-6-I" label="N">
<article>9</article>
<article>45</article>
<t2>
証人二人の面前で作成した証書によって保証をした保証人は、債権者が債務者を訴える前であっても、支払をしなければならない。
</t2>
</pair>
<pair id="R01-6-U" label="Y">
<article>46</article>
<t2>
物品を船で運送する場合には、偶然に滅失する危険は、その物品が岸壁に荷揚げされた時に買主に移る。
</t2>
</pair>
<pair id="R01-7-A" label="N">
<article>50</article>
<t2>
Ａは、Ｂからアパートを借りている。砕けた窓に新しい板をはめる代金は、Ｂの負担となる。
</t2>
</pair>
<pair id="R01-7-I" label="N">
<article>54</article>
<article>55</article>
<t2>
夜を越す航海における渡船業者は、金庫に納められていなかった宝石の盗難について責任を負う。
</t2>
</pair>
<pair id="R01-7-U" label="Y">
<article>57</article>
<t2>
Ａの馬が、公道を静かに歩いていたＢを蹴った。この場合、Ａは、あらゆる用心を尽くしていたとしても、賠償金を支払わなければならない。
</t2>
</pair>
<pair id="R01-8-A" label="N">
<article>59</article>
<t2>
Ａは、焼け死ぬおそれのあったＣを火事場から助け出すため、Ｂの家の扉を打ち破った。この場合、Ａは、扉の代金を弁償しなければならない。
</t2>
</pair>
</dataset>
